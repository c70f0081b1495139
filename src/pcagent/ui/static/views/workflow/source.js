// The workflow's file as text. It is the same file: an edit on either side shows on the other.

import { Button, Failure, Form } from "ui/lib/controls.js";
import { drafts, setDraft } from "ui/lib/editable.js";
import { useStore } from "ui/lib/hooks.js";
import { html, useEffect, useRef } from "ui/lib/html.js";
import { t } from "ui/lib/text.js";

export function Source({ file, workflow, step }) {
  const id = `${workflow.id}/source`;
  const [draft, marker] = [useStore(drafts)[id], useRef()];
  const text = draft?.text ?? workflow.text;
  const lines = text.split("\n");
  const isOvertaken = draft && draft.version !== workflow.version;
  useEffect(() => marker.current?.scrollIntoView({ block: "nearest", inline: "start" }), [step?.number]);

  const onInput = ({ target: { value } }) => setDraft(id, value === workflow.text ? null : { text: value, version: draft?.version ?? workflow.version });
  const save = async () => {
    // A text area ends every line alike, whatever the file did.
    if (draft) await file.edit(() => ({ text: workflow.text.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text }));
    setDraft(id, null);
  };
  const onKeyDown = (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.key !== "s") return;
    event.preventDefault();
    if (!isOvertaken) event.target.form.requestSubmit();
  };
  const overtaken = { problem: t("The workflow has changed since you began to type."), remedy: t("Saving this text takes that change back.") };
  return html`
    <${Form} class="source" onSubmit=${save}>
      <div class="row">
        <span class="grow muted clipped" title=${workflow.path}>${workflow.path.split(/[\\/]/).at(-1)}</span>
        ${draft && html`
          <${Button} onClick=${() => setDraft(id, null)}>${t("Discard")}<//><${Button} kind="primary" hotkey="Ctrl+S">${t("Save")}<//>
        `}
      </div>
      <div class="code">
        <div class="sheet">
          <pre class="gutter" aria-hidden="true">${lines.map((_, index) => `${index + 1}\n`).join("")}</pre>
          ${step && !draft && html`<i ref=${marker} style=${{ "--line": step.line - 1, "--lines": lengthOf(lines, step.line - 1) }} />`}
          <textarea aria-label=${t("The workflow's file")} wrap="off" spellcheck=${false} rows=${lines.length + 1} value=${text} onInput=${onInput} onKeyDown=${onKeyDown}
            style=${{ "--columns": lines.reduce((most, line) => Math.max(most, line.length), 0) }} />
        </div>
      </div>
      ${isOvertaken && html`<${Failure} error=${overtaken} />`}
    <//>
  `;
}

/** How many lines the item has that begins at that one. */
function lengthOf(lines, first) {
  const indent = (line) => line.search(/\S|$/);
  const end = lines.findIndex((line, index) => index > first && indent(line) <= indent(lines[first]));
  return (end < 0 ? lines.length : end) - first;
}
