// Dialogs, and the message at the foot of the page.

import { Button, Form, Notice, toasts } from "ui/lib/controls.js";
import { Store, useListener, useStore } from "ui/lib/hooks.js";
import { html, useEffect, useLayoutEffect, useRef } from "ui/lib/html.js";
import { t } from "ui/lib/text.js";

const TOAST_SECONDS = 6;
const dialogs = new Store([]);

/** Shows a component that is a dialog, and gives whatever that passes to its `done`: nothing, if it is cancelled. */
export function ask(Component, props) {
  return new Promise((resolve) => {
    const done = (answer) => {
      dialogs.set(dialogs.value.filter((other) => other !== entry));
      resolve(answer);
    };
    const entry = { Component, props, done };
    dialogs.set([...dialogs.value, entry]);
  });
}

/** Asks before something that cannot be undone. Gives true once `act` has been done. */
export function confirm(heading, explanation, verb, act, kind = "danger") {
  const Confirmation = ({ done }) => html`
    <${FormDialog} heading=${heading} verb=${verb} kind=${kind} done=${done} onSubmit=${async () => (await act(), true)}><p>${explanation}</p><//>
  `;
  return ask(Confirmation);
}

export function Dialog({ heading, size = "", onClose, children }) {
  const element = useRef();
  useLayoutEffect(() => {
    const [dialog, opener] = [element.current, document.activeElement];
    dialog.showModal();
    dialog.querySelector("input:not([type=checkbox]), textarea")?.select();
    return () => {
      dialog.close();
      opener?.focus();
    };
  }, []);
  const cancel = (event) => {
    event.preventDefault();
    if (event.target === element.current) onClose();
  };
  return html`
    <dialog class=${size} aria-label=${heading} ref=${element} onCancel=${cancel}>
      <header><h2>${heading}</h2><${Button} kind="quiet" icon="x" label=${t("Close")} onClick=${() => onClose()} /></header>
      ${children}
    </dialog>
  `;
}

/** What `onSubmit` gives goes to `done`. If that is refused, the dialog stays. */
export function FormDialog({ heading, size, verb, kind = "primary", done, onSubmit, children }) {
  return html`
    <${Dialog} heading=${heading} size=${size} onClose=${done}>
      <${Form} class="column" onSubmit=${async () => done(await onSubmit())}>
        ${children}
        <div class="row end"><${Button} onClick=${() => done()}>${t("Cancel")}<//><${Button} kind=${kind}>${verb}<//></div>
      <//>
    <//>
  `;
}

export function Overlays() {
  const [open, message] = [useStore(dialogs), useStore(toasts)];
  useListener(window, "hashchange", () => open.forEach(({ done }) => done()));
  return html`
    ${open.map((entry) => html`<${entry.Component} key=${entry} ...${entry.props} done=${entry.done} />`)}
    ${message && html`<${Toast} key=${message} ...${message} />`}
  `;
}

/** Good news goes by itself. As a popover it lies above a dialog too. */
function Toast({ tone, content }) {
  const element = useRef();
  useEffect(() => {
    element.current.showPopover();
    const timer = ["bad", "warn"].includes(tone) ? null : setTimeout(() => toasts.set(null), 1000 * TOAST_SECONDS);
    return () => clearTimeout(timer);
  }, []);
  const dismiss = html`<${Button} kind="quiet" icon="x" label=${t("Dismiss")} onClick=${() => toasts.set(null)} />`;
  return html`<div class="toast" popover="manual" role="alert" ref=${element}><${Notice} tone=${tone} actions=${dismiss}>${content}<//></div>`;
}
