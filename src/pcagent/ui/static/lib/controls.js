// The controls that every view is made of.

import { Store } from "ui/lib/hooks.js";
import { classes, html, useRef, useState } from "ui/lib/html.js";
import { Message, worded } from "ui/lib/messages.js";
import { language, t } from "ui/lib/text.js";
import { icons } from "ui/vendor/lucide/icons.js";

const TONES = {
  good: ["finished", "success", "answered"],
  bad: ["failed", "stuck", "damaged", "bad", "cannot be run"],
  warn: ["stopped", "interrupted", "possibly done", "unverified", "fault of the set-up"],
  busy: ["running"],
};
const TONE_ICONS = { good: "circle-check", bad: "circle-exclamation-point", warn: "triangle-exclamation-point" };

export const toneOf = (word) => Object.keys(TONES).find((tone) => TONES[tone].includes(word)) ?? "";

/** The one message at the foot of the page. */
export const toasts = new Store(null);
export const toast = (tone, content) => toasts.set({ tone, content });

/** Does `act`, and shows the reader whatever the server refuses. An earlier refusal would seem to be about this one. */
export async function reporting(act) {
  if (toasts.value?.tone === "bad") toasts.set(null);
  try {
    return await act();
  } catch (error) {
    if (!error.problem) throw error;
    toast("bad", html`<${Problem} error=${error} />`);
  }
}

/** Gives whether an action is under way, and a function that starts one unless another is. */
export function useOneAtATime() {
  const [isBusy, setBusy] = useState(false);
  const lock = useRef(false);
  const start = async (act) => {
    if (lock.current) return;
    setBusy((lock.current = true));
    await act().finally(() => setBusy((lock.current = false)));
  };
  return [isBusy, start];
}

export function Icon({ name }) {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">${icons[name].map(([tag, shape]) => html`<${tag} ...${shape} />`)}</svg>`;
}

/**
 * Unless it `repeats`, the second click of a double click does nothing, even if the first has brought another button
 * under the pointer. With no text it has a `label`. With no `onClick` it submits its form.
 */
export function Button({ kind = "", icon, label, hotkey, repeats, onClick, children, ...rest }) {
  const [isBusy, start] = useOneAtATime();
  const click = (event) => {
    if (event.detail > 1 && !repeats) return event.preventDefault();
    if (onClick) repeats ? reporting(onClick) : start(() => reporting(onClick));
  };
  const title = hotkey ? `${label ?? children} (${hotkey})` : label;
  return html`
    <button type=${onClick ? "button" : "submit"} class=${classes(kind, { bare: !children })} aria-label=${label} title=${title}
      aria-busy=${isBusy || null} onClick=${click} ...${rest}>
      ${icon && html`<${Icon} name=${icon} />`}${children}
    </button>
  `;
}

export function LinkButton({ kind = "", icon, children, ...rest }) {
  return html`<a class="button ${kind}" ...${rest}>${icon && html`<${Icon} name=${icon} />`}${children}</a>`;
}

export function FileButton({ accept, onFile, children, ...rest }) {
  const input = useRef();
  const chosen = () => {
    const [file] = input.current.files;
    input.current.value = "";
    if (file) reporting(() => onFile(file));
  };
  return html`
    <${Button} onClick=${() => input.current.click()} ...${rest}>${children}<//>
    <input type="file" hidden accept=${accept} ref=${input} onChange=${chosen} />
  `;
}

/** Buttons of which one is pressed. `options` maps values to labels. */
export function Segments({ label, options, value, onChange }) {
  const segment = ([each, text]) => html`<${Button} aria-pressed=${each === value} onClick=${() => onChange(each)}>${text}<//>`;
  return html`<div class="segments" role="group" aria-label=${label}>${Object.entries(options).map(segment)}</div>`;
}

/** `options` maps values to labels, or lists such pairs. */
export function Select({ label, options, value, onChange, ...rest }) {
  const pairs = Array.isArray(options) ? options : Object.entries(options);
  return html`
    <select aria-label=${label} value=${value ?? ""} onChange=${(event) => reporting(() => onChange(event.target.value))} ...${rest}>
      ${pairs.map(([each, text]) => html`<option value=${each}>${text}</option>`)}
    </select>
  `;
}

export function Check({ checked, onChange, hint, children }) {
  return html`
    <label class="check">
      <input type="checkbox" checked=${Boolean(checked)} onChange=${(event) => reporting(() => onChange(event.target.checked))} />
      <span>${children}${hint && html`<small>${hint}</small>`}</span>
    </label>
  `;
}

export function Field({ label, hint, value, onInput, ...rest }) {
  return html`
    <label class="field">
      <span>${label}</span>
      <input value=${value} onInput=${(event) => onInput(event.target.value)} autocomplete="off" ...${rest} />
    </label>
    ${hint && html`<small class="hint">${hint}</small>`}
  `;
}

/** What is refused stays in it, with the reason below. */
export function Form({ onSubmit, children, ...rest }) {
  const [[isBusy, start], [error, setError]] = [useOneAtATime(), useState()];
  const submit = (event) => {
    event.preventDefault();
    start(async () => {
      setError(null);
      try {
        await onSubmit();
      } catch (error) {
        if (!error.problem) throw error;
        setError(error);
      }
    });
  };
  return html`<form onSubmit=${submit} aria-busy=${isBusy || null} ...${rest}>${children}${error && html`<${Failure} error=${error} />`}</form>`;
}

export const Badge = ({ word, tone = toneOf(word), children }) => html`<span class="badge ${tone}">${children ?? t(word)}</span>`;
export const Spinner = () => html`<span class="spinner" aria-hidden="true" />`;

export function Notice({ tone = "", icon = TONE_ICONS[tone] ?? "info", actions, children, ...rest }) {
  return html`<div class="notice ${tone}" ...${rest}><${Icon} name=${icon} /><div class="grow">${children}</div>${actions}</div>`;
}

const Problem = ({ error }) => html`<strong><${Message} text=${error.problem} /></strong> <${Message} text=${error.remedy} />`;
export const Failure = ({ error, ...rest }) => html`<${Notice} tone="bad" role="alert" ...${rest}><${Problem} error=${error} /><//>`;

export function Empty({ icon = "inbox", heading, advice, children }) {
  return html`
    <div class="empty">
      <span class="emblem"><${Icon} name=${icon} /></span>
      <h2>${heading}</h2>
      <p>${worded(advice)}</p>
      <div class="row wrap">${children}</div>
    </div>
  `;
}

const root = document.documentElement;
if (localStorage.getItem("theme")) root.dataset.theme = localStorage.getItem("theme");

export function Preferences() {
  const switchTheme = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    localStorage.setItem("theme", root.dataset.theme);
  };
  const switchLanguage = () => {
    localStorage.setItem("language", language === "zh" ? "en" : "zh");
    location.reload();
  };
  return html`
    <${Button} kind="quiet" onClick=${switchLanguage}>${language === "zh" ? "English" : "中文"}<//>
    <${Button} kind="quiet" icon="contrast" label=${t("Light or dark")} repeats onClick=${switchTheme} />
  `;
}
