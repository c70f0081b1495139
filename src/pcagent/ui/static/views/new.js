// A new workflow: say what the job is and where, and do it once.

import { Button, Failure, Field, Form, LinkButton, Notice, toast } from "ui/lib/controls.js";
import { useStore } from "ui/lib/hooks.js";
import { html, useEffect, useRef, useState } from "ui/lib/html.js";
import { said } from "ui/lib/messages.js";
import { language, t } from "ui/lib/text.js";
import { link, useTitle } from "ui/route.js";
import { work } from "ui/server.js";
import { isSample, PlaceFields, useMachine } from "ui/views/place.js";
import { Recording } from "ui/views/recording.js";

const SITE = language === "zh" ? "sample-zh" : "sample";
const [NAME, COMPANY, COUNTRY] = [t("Nora Quist"), t("Hooli"), t("Canada")];

export default function NewWorkflow({ query }) {
  useTitle(t("New workflow"));
  const [{ record, isKnown }, machine] = [useStore(work), useMachine()];
  const watched = useRef();
  if (record?.active) watched.current = record.id;
  const last = record && record.id === watched.current ? record : null;

  useEffect(() => {
    if (!last?.made) return;
    if (last.remarks.length) toast("warn", said(last.remarks.join(" ")));
    location.replace(link(["workflow", last.made]));
  }, [last?.made]);

  if (record?.active) return html`<${Recording} record=${record} guide=${record.request.place.open.some(isSample) ? html`<${Guide} />` : null} />`;
  if (!isKnown || !machine || last?.made) return null;
  return html`<${Brief} machine=${machine} isGuided=${query.sample} last=${last} />`;
}

function Brief({ machine, isGuided, last }) {
  const sample = isGuided ? t("Add the customer {0} of {1} in {2}", NAME, COMPANY, COUNTRY) : "";
  const [task, setTask] = useState(last?.request.task ?? sample);
  const [place, setPlace] = useState(last?.request.place ?? { private: machine.canStream, open: isGuided ? [SITE] : [] });
  const start = () => {
    if (place.private && !place.open.length) throw { problem: t("A private desktop starts empty."), remedy: t("Give a web address, or choose a program.") };
    return work.start(["work", "record"], { task, place, for_a_workflow: true });
  };
  const episode = last?.saved?.length > 0 && html`<${LinkButton} href=${link(["episode", last.saved[0]])}>${t("Open the recording")}<//>`;
  const unfinished = episode ? t("The recording was not finished, so no workflow was made.") : t("Nothing was recorded.");
  return html`
    <div class="page narrow">
      <h1>${isGuided ? t("Your first workflow") : t("New workflow")}</h1>
      ${isGuided && html`
        <p class="muted">${t("You will add one customer to a sample site on this computer. Then pcagent adds six more from a table.")}</p>
      `}
      ${last && (last.error
        ? html`<${Failure} error=${last.error} actions=${episode} />`
        : html`<${Notice} actions=${episode}>${last.ending === "discard" ? t("Discarded.") : unfinished}<//>`)}
      <${Form} class="column" onSubmit=${start}>
        <section class="panel">
          <h2><span class="ordinal">1</span>${t("What will you do?")}</h2>
          <${Field} label=${t("The job, with this time's values")} required value=${task} onInput=${setTask}
            placeholder=${t("Add the customer {0} of {1} in {2}", NAME, COMPANY, COUNTRY)}
            hint=${t("Write the very values that you will type or choose. Each becomes a parameter, which a table can fill.")} />
        </section>
        <section class="panel">
          <h2><span class="ordinal">2</span>${t("Where?")}</h2>
          <${PlaceFields} machine=${machine} place=${place} onChange=${setPlace} byHand />
          ${isGuided && !place.private && html`
            <${Notice} actions=${html`<${LinkButton} href=${machine.samples[SITE]} target="_blank" rel="noreferrer">${t("Open the sample site")}<//>`}>
              ${t("First open the sample site, and drag its tab out into a window of its own.")}
            <//>
          `}
        </section>
        <div class="row wrap">
          <${Button} kind="primary large" icon="circle-dot">${t("Start recording")}<//>
          <span class="grow muted">${t("What you do is real. Passwords are masked, and nothing leaves this computer.")}</span>
        </div>
      <//>
    </div>
  `;
}

function Guide() {
  const value = (text) => html`<b>${text}</b>`;
  return html`
    <ol class="guide">
      <li>${t("Click Name, and type {0}", value(NAME))}</li>
      <li>${t("Click Company, and type {0}", value(COMPANY))}</li>
      <li>${t("Under Country, choose {0}", value(COUNTRY))}</li>
      <li>${t("Click Save, and wait for the green message")}</li>
      <li>${t("Press Finish, above")}</li>
    </ol>
  `;
}
