// The page that `pcagent show --html` writes. Its episode and pictures are inside it.

import { Preferences } from "ui/lib/controls.js";
import { html, render } from "ui/lib/html.js";
import { Overlays } from "ui/lib/overlays.js";
import { Viewer } from "ui/viewer/viewer.js";

const { trace, pictures } = JSON.parse(document.getElementById("episode").textContent);
let visit = 0;

function show() {
  const page = html`
    <main>
      <${Viewer}
        key=${visit++}
        episode=${trace}
        first=${location.hash.slice(1) || 0}
        frameAddress=${(name) => pictures[name]}
        stepAddress=${(id) => `#${id}`}
        actions=${html`<${Preferences} />`}
      />
    </main>
    <${Overlays} />
  `;
  render(page, document.getElementById("root"));
}

document.title = `${(trace.task ?? trace.id).slice(0, 100)} · pcagent`;
addEventListener("hashchange", show);
show();
