// Where work is done: in a private desktop with some programs open, or on this screen.

import { Button, Check, Field, Icon, Notice, Segments, Select } from "ui/lib/controls.js";
import { html, useState } from "ui/lib/html.js";
import { worded } from "ui/lib/messages.js";
import { dotted, t } from "ui/lib/text.js";
import { useGet } from "ui/server.js";

const WHERE = { private: t("In a private desktop"), own: t("On this screen") };
const SIZES = ["1280x800", "1600x900", "1920x1080"].map((size) => [size, size.replace("x", " × ")]);

export const useMachine = () => useGet(["machine"]).data;
export const isSample = (what) => what === "sample" || what === "sample-zh";
const isAddress = (what) => /^https?:\/\//.test(what);
const nameOf = (what, machine) => (isSample(what) ? t("The sample site") : (machine?.programs[what] ?? what.replace(/^https?:\/\//, "")));

/** With `byHand`, a person is to work there, which takes more than a run does. */
export function PlaceFields({ machine, place, onChange, byHand }) {
  const [typed, setTyped] = useState(place.open.find(isAddress) ?? "");
  const programs = place.open.filter((what) => !isAddress(what));
  const change = (changes) => onChange({ ...place, ...changes });
  const open = (programs, address = typed) => change({ open: [...programs, ...(address.trim() ? [completed(address.trim())] : [])] });
  const others = Object.entries(machine.programs).filter(([id]) => !programs.includes(id));
  const chip = (what) => html`
    <span class="chip">
      ${nameOf(what, machine)}
      <${Button} kind="quiet" icon="x" label=${t("Do not open {0}", nameOf(what, machine))}
        onClick=${() => open(programs.filter((other) => other !== what))} />
    </span>
  `;
  return html`
    <div class="column place">
      ${machine.hasSandbox && html`
        <${Segments} label=${t("Where")} options=${WHERE} value=${place.private ? "private" : "own"}
          onChange=${(where) => change({ private: where === "private" })} />
      `}
      <p class="muted">${place.private
        ? t("A separate screen inside this page. You can go on with other work while it runs.")
        : t("Your own windows, as they are. While it runs, it has your mouse and keyboard.")}</p>
      ${place.private && html`
        ${byHand && !machine.canStream && html`
          <${Notice} tone="warn">
            ${worded(t("To work in a private desktop here, install TigerVNC: `sudo apt-get install tigervnc-standalone-server`"))}
          <//>
        `}
        <${Field} label=${t("A web address to open")} placeholder="https://crm.example.com" inputmode="url" spellcheck=${false} value=${typed}
          onInput=${(text) => (setTyped(text), open(programs, text))} />
        <div class="row wrap">
          <${Select} label=${t("Open a program")} options=${[["", t("Open a program…")], ...others]} value=""
            onChange=${(id) => id && open([...programs, id])} />
          ${programs.map(chip)}
        </div>
        <details>
          <summary>${t("Screen size and sign-ins")}</summary>
          <div class="column">
            <${Select} label=${t("Screen size")} options=${SIZES} value=${place.size ?? SIZES[0][0]} onChange=${(size) => change({ size })} />
            <${Check} checked=${place.keeps_sign_ins} onChange=${(checked) => change({ keeps_sign_ins: checked })}
              hint=${t("For sites that ask for a code. Their cookies are kept on this computer, and rows run one at a time.")}>${t("Stay signed in")}<//>
          </div>
        </details>
      `}
    </div>
  `;
}

export function PlaceSummary({ machine, place }) {
  const text = place.private ? dotted(t("Private desktop"), ...place.open.map((what) => nameOf(what, machine))) : t("On this screen");
  return html`
    <span class="row grow">
      <${Icon} name=${place.private ? "app-window" : "monitor"} /><span class="clipped" title=${text}>${text}</span>
    </span>
  `;
}

/** As a browser's address bar would. */
function completed(address) {
  if (isAddress(address)) return address.replaceAll(" ", "%20");
  return completed(`${/^(localhost|[\d.]+)(:|\/|$)/.test(address) ? "http" : "https"}://${address}`);
}
