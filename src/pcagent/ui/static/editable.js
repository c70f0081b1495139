// Text that turns into fields. Enter saves, and so does leaving them; Escape does not.

import { h } from "./dom.js";
import { t } from "./text.js";
import { button, form, reporting } from "./widgets.js";

/** Gives the button that puts a field for each of `texts` in the place of `shown`. */
export function editButton(label, shown, texts, save, key) {
  const opener = button(t("Edit"), open, { kind: "link", "aria-label": t("Edit: {0}", label), key, "data-key": key });
  return opener;

  function open() {
    const fields = texts.map((text) => h("textarea", { "aria-label": label, required: true, rows: 1 }, text));
    const choices = h(".row", h("button.primary", t("Save")), button(t("Cancel"), close));
    const editor = form("editor", submit, fields, choices);
    let busy = false;

    async function submit() {
      const values = fields.map((field) => field.value.trim());
      if (busy || values.includes("")) return;
      busy = true;
      try {
        if (values.some((value, index) => value !== texts[index])) await save(values);
        close();
      } catch (error) {
        busy = false; // The text stays, for another try.
        throw error;
      }
    }

    function close() {
      busy = true;
      editor.replaceWith(shown);
      opener.hidden = false;
      if (document.activeElement === document.body) opener.focus();
      opener.dispatchEvent(new Event("edited", { bubbles: true }));
    }

    // Safari gives a button no focus, so a press on Cancel would count as leaving.
    choices.onmousedown = (event) => event.preventDefault();
    editor.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && close());
    editor.addEventListener("focusout", (event) => {
      if (document.hasFocus() && !editor.contains(event.relatedTarget)) reporting(submit)();
    });
    shown.replaceWith(editor);
    opener.hidden = true;
    fields[0].select();
  }
}
