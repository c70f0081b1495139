// A recording that is under way: its desktop or its hotkeys, its steps so far, and its buttons.

import { Badge, Button, Spinner } from "ui/lib/controls.js";
import { html, useEffect, useRef } from "ui/lib/html.js";
import { confirm } from "ui/lib/overlays.js";
import { t } from "ui/lib/text.js";
import { work } from "ui/server.js";
import { Desktop } from "ui/views/desktop.js";

const HOTKEYS = [
  ["F", t("finishes")],
  ["P", t("pauses and resumes")],
  ["G", t("gives up")],
  ["X", t("twice discards")],
  ["R", t("reads the text under the pointer")],
];

export function Recording({ record, guide }) {
  const { listening, paused, ending, lines, request: { task, endless, place, for_a_workflow } } = record;
  const order = (name) => () => work.order(record, name);
  const loss = endless ? t("The current episode is deleted for good. Earlier ones remain.") : t("It is deleted for good.");
  const discard = () => confirm(t("Discard this recording?"), loss, t("Discard"), order("discard"));
  const [tone, state] = ending ? ["busy", t("saving")] : !listening ? ["", t("starting")] : paused ? ["warn", t("paused")] : ["bad", t("recording")];
  const steps = lines.map((line) => line.match(/^\s*(\d+)\. (.*)/s)).filter(Boolean);
  const feed = useRef();
  useEffect(() => feed.current.lastChild?.scrollIntoView({ block: "nearest" }), [lines.at(-1)]);
  const hotkey = ([key, what]) => html`<dt><kbd>Ctrl+Alt+${key}</kbd></dt><dd>${what}</dd>`;
  return html`
    <div class="session">
      <header class="row wrap">
        <span role="status"><${Badge} tone=${tone}>${state}<//></span>
        <h1 class="grow clipped" title=${task}>${task ?? (endless ? t("No task") : t("A free task"))}</h1>
        <${Button} kind="quiet" disabled=${ending} onClick=${discard}>${t("Discard")}<//>
        <fieldset class="row" disabled=${!listening || ending}>
          ${!for_a_workflow && html`<${Button} onClick=${order("fail")}>${t("Give up")}<//>`}
          <${Button} icon=${paused ? "play" : "pause"} onClick=${order(paused ? "resume" : "pause")}>${paused ? t("Resume") : t("Pause")}<//>
          <${Button} kind="primary" icon="check" onClick=${order("finish")}>${t("Finish")}<//>
        </fieldset>
      </header>
      <div class="live">
        ${ending
          ? html`<p class="waiting"><${Spinner} />${for_a_workflow && ending === "finish" ? t("Working out the steps…") : t("Saving…")}</p>`
          : place.private
            ? html`<${Desktop} work=${record} isYours=${listening} />`
            : html`<div class="panel"><h2>${t("Go to the program that you work in. These keys work in any window:")}</h2><dl>${HOTKEYS.map(hotkey)}</dl></div>`}
      </div>
      <section class="side">
        ${guide ?? html`<p class="advice">${for_a_workflow
          ? t("Do the job once, until the application says that it worked. Slips and stray clicks do no harm.")
          : t("You do the work; pcagent keeps your input and the screen before it. Passwords are masked, and this page is left out.")}</p>`}
        <h2 class="label">${t("What pcagent has heard")}</h2>
        <ol class="feed" ref=${feed} tabindex="0" aria-label=${t("What pcagent has heard")}>
          ${steps.map(([, number, text]) => html`<li key=${number}><span>${number}</span><p>${heard(text)}</p></li>`)}
        </ol>
        ${place.private && html`
          <p class="advice muted">${t("To take a text from the screen into the results, point at it and press Ctrl+Alt+R.")}</p>
        `}
      </section>
    </div>
  `;
}

/** The recorder's line, without the coordinates that say nothing to a person. */
function heard(line) {
  const [, verb, rest] = line.match(/^(click|type text:|press key:|hotkey|wait)?(.*)/s);
  const verbs = { click: t("click"), "type text:": t("type"), "press key:": t("keys"), hotkey: t("keys"), wait: t("wait") };
  return html`<b>${verbs[verb]}</b>${rest.replace(/^ \(\d+, \d+\) +on the [^"]*(?=")/, " ")}`;
}
