// Preact, with templates in place of JSX. What is put into a template only ever becomes text or an attribute's value.

import { h } from "preact";
import htm from "ui/vendor/htm/htm.js";

export { render } from "preact";
export * from "ui/vendor/preact/hooks.js";

export const html = htm.bind(h);

/** `classes("step", { selected })` */
export const classes = (always, sometimes) => [always, ...Object.keys(sometimes).filter((name) => sometimes[name])].join(" ");
