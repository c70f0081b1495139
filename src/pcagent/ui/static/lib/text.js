// The reader's language, and numbers and times in it. The English wording is the key.

export const language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");
const { chinese } = language === "zh" ? await import("ui/chinese/page.js") : {};
const locale = navigator.language.startsWith(language) ? navigator.language : language;
const numbers = new Intl.NumberFormat(locale, { maximumFractionDigits: 1 });
const dates = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });

document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";

export const number = (value) => numbers.format(value);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const date = (moment) => dates.format(new Date(moment));
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** `{0}` stands for the first value, and "{0} step|{0} steps" chooses by it. With an element among them, it gives a list. */
export function t(english, ...values) {
  const form = (chinese?.get(english) ?? english).split("|").at(values[0] === 1 ? 0 : -1);
  const written = values.map((value) => (typeof value === "number" ? number(value) : value));
  const parts = form.split(/\{(\d)\}/).map((part, index) => (index % 2 ? written[part] : part));
  return written.some((value) => value && typeof value === "object") ? parts : parts.join("");
}

/** Nothing for a time that is not known. */
export function duration(seconds) {
  if (!(seconds > 0)) return null;
  if (seconds < 60) return t("{0} s", seconds < 10 ? Math.max(seconds, 0.1) : Math.round(seconds));
  return seconds < 3600 ? t("{0} min", seconds < 600 ? seconds / 60 : Math.round(seconds / 60)) : t("{0} h", seconds / 3600);
}
