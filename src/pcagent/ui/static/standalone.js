// The page that `pcagent show --html` writes. Its episode and pictures are inside it.

import { Viewer } from "./viewer.js";
import { preferences } from "./widgets.js";

const { trace, pictures } = JSON.parse(document.getElementById("episode").textContent);
const step = () => location.hash.slice(1) || 0;
const viewer = new Viewer(trace, {
  frameAddress: (name) => pictures[name],
  stepAddress: (id) => `#${id}`,
  step: step(),
  actions: preferences(),
});
document.title = `${(trace.task ?? trace.id).slice(0, 100)} · pcagent`;
document.body.append(viewer.node);
addEventListener("hashchange", () => viewer.goTo(step()));
