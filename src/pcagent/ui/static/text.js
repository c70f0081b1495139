// The reader's language, and numbers and times in it. The English wording is the key.

import { chinese } from "./chinese.js";

export const language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");
const locale = navigator.language.startsWith(language) ? navigator.language : language;
const numbers = new Intl.NumberFormat(locale, { maximumFractionDigits: 1 });
const dates = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });

document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";

export const number = (value) => numbers.format(value);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const date = (moment) => dates.format(new Date(moment));

/** `{0}` stands for the first value. "{0} step|{0} steps" chooses by it. */
export function t(english, ...values) {
  const forms = ((language === "zh" && chinese.get(english)) || english).split("|");
  const written = values.map((value) => (typeof value === "number" ? number(value) : value));
  return forms.at(values[0] === 1 ? 0 : -1).replace(/\{(\d)\}/g, (_, index) => written[index]);
}

export function duration(seconds) {
  if (seconds < 60) return t("{0} s", seconds < 10 ? seconds : Math.round(seconds));
  return seconds < 3600 ? t("{0} min", seconds / 60) : t("{0} h", seconds / 3600);
}
