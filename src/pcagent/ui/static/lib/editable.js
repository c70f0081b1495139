// A text that is edited where it stands. Enter saves, and so does leaving it; Escape does not.

import { Failure, toast } from "ui/lib/controls.js";
import { Store, useLatest, useStore } from "ui/lib/hooks.js";
import { classes, html, useLayoutEffect } from "ui/lib/html.js";
import { said } from "ui/lib/messages.js";
import { t } from "ui/lib/text.js";

// What has been typed and not yet saved, by the field's id. A text that was refused waits here for another try.
export const drafts = new Store({});

export function setDraft(id, draft) {
  const { [id]: _, ...others } = drafts.value;
  drafts.set(draft ? { ...others, [id]: draft } : others);
}

export function forgetDrafts(prefix) {
  for (const id of Object.keys(drafts.value)) if (id.startsWith(prefix)) setDraft(id, null);
}

addEventListener("beforeunload", (event) => Object.keys(drafts.value).length && event.preventDefault());

/** Give it its `id` as its key too. */
export function Editable({ id, label, value, save, kind = "", ...rest }) {
  const draft = useStore(drafts)[id];

  async function commit() {
    const own = drafts.value[id];
    if (!own || own.isSent) return;
    if (own.text === value) return setDraft(id, null);
    setDraft(id, { text: own.text, isSent: true });
    const error = await save(own.text).then(() => null, (error) => (error.problem ? error : Promise.reject(error)));
    if (drafts.value[id]?.text === own.text) setDraft(id, error && { text: own.text, isSent: true, error });
    if (error && !document.getElementById(id)) toast("bad", t("Not saved: {0}", `${label}. ${said(error.problem)}`));
  }

  const latest = useLatest(commit);
  useLayoutEffect(() => () => void latest.current(), []);

  const onKeyDown = (event) => {
    // With an input method, Enter first settles the characters.
    if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
    event.preventDefault();
    if (event.key === "Escape") setDraft(id, null);
    else if (draft?.error) setDraft(id, { text: draft.text });
    event.target.blur();
  };
  return html`
    <textarea id=${id} class=${classes(`editable ${kind}`, { refused: draft?.error })} rows="1" aria-label=${label} spellcheck=${false}
      aria-busy=${(draft?.isSent && !draft.error) || null} value=${draft?.text ?? value}
      onInput=${(event) => setDraft(id, { text: event.target.value })} onBlur=${commit} onKeyDown=${onKeyDown} ...${rest} />
    ${draft?.error && html`<${Failure} error=${draft.error} />`}
  `;
}
