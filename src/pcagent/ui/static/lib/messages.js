// Says pcagent's own messages as the page must: with its buttons for the command line's flags, and in the reader's language.

import { html } from "ui/lib/html.js";
import { language, t } from "ui/lib/text.js";

const { messages = [] } = language === "zh" ? await import("ui/chinese/messages.js") : {};

// What takes the place of a sentence that names a flag or a command. The first that fits counts.
const REMEDIES = [
  [/--allow\b/, t("Start it again, and press Allow when it asks.")],
  [/--secret\b/, t("Start it again, and give the password.")],
  [/--encoding\b/, t("If letters look wrong, choose another encoding.")],
  [/--retry-failed\b/, t("Open a failed row to see why, mend the cause, and retry the failed rows.")],
  [/--redo\b/, t("Look in the application whether it was saved.")],
  [/--expect\b/, t("Add a check to the workflow.")],
  [/--set\b/, t("Give it a value.")],
  [/--again\b/, t("If it did not, start again and allow it.")],
  [/--(model|base-url)\b|`pcagent record\b/, t("Record it once, or start `pcagent ui` with a model.")],
  [/`pcagent edit`/, t("Write its task at the top of the episode.")],
  [/--max-(steps|minutes|tokens)\b/, t("The task was not finished within its limit.")],
  [/^Record it again, or name another with --like/, t("Record it again.")],
  [/^Or mend the step, and delete its `doubt`/, t("Answer the question at that step.")],
  [/--(sandbox|bind|like|sheet|rows|from|step|after|learn|yes|dry-run|open|jobs|view)\b|`pcagent (show|ls|compile|run)\b|^See docs\//, ""],
];
const SENTENCE_END = /(?<=[.?!])\s+(?=[A-Z`"-])/;
const QUOTED = /"[^"]*"/g;

const escaped = (text) => text.replace(/[.*+?^$()|[\]\\]/g, "\\$&");
const PATTERNS = messages.map(([english, chinese]) => [new RegExp(`^${escaped(english).replace(/\{\d\}/g, "(.*?)")}$`, "s"), chinese]);

export function said(message) {
  const sentences = (message ?? "").split(SENTENCE_END).map((sentence) => {
    const remedy = REMEDIES.find(([pattern]) => pattern.test(sentence.replace(QUOTED, "")));
    return remedy ? remedy[1] : translated(sentence);
  });
  return [...new Set(sentences)].filter(Boolean).join(" ");
}

/** A sentence that is not in the catalogue stays in English. */
function translated(sentence) {
  const bare = sentence.replace(/\.$/, "");
  for (const [pattern, chinese] of PATTERNS) {
    const found = bare.match(pattern);
    if (found) return chinese.replace(/\{(\d)\}/g, (_, slot) => translated(found[Number(slot) + 1])) + (bare === sentence ? "" : "。");
  }
  return sentence;
}

/** Messages put commands between backticks. */
export const worded = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html`<code class="inline">${part}</code>` : part));
export const Message = ({ text }) => worded(said(text));
