// How a table was read, and which of its columns fills each parameter.

import { Failure, FileButton, Icon, Notice, Select } from "ui/lib/controls.js";
import { Editable } from "ui/lib/editable.js";
import { html } from "ui/lib/html.js";
import { Message } from "ui/lib/messages.js";
import { t } from "ui/lib/text.js";

export const TABLE_TYPES = ".xlsx,.xlsm,.xls,.ods,.csv,.tsv,.txt";
const ENCODINGS = [
  ["", t("Encoding: by itself")], ["utf-8", "UTF-8"], ["utf-16", "UTF-16"], ["cp1252", t("Western European")], ["gb18030", "简体中文 (GBK)"],
  ["big5hkscs", "繁體中文 (Big5)"], ["cp932", "日本語 (Shift JIS)"], ["cp949", "한국어"], ["cp1250", t("Central European")], ["cp1251", t("Cyrillic")],
  ["cp1253", t("Greek")], ["cp1254", t("Turkish")], ["cp1255", t("Hebrew")], ["cp1256", t("Arabic")], ["cp1257", t("Baltic")], ["cp874", t("Thai")],
];
// No heading begins with a space.
const FIXED = " fixed";

/** `choose` takes a function from the table's reading to changes in it. */
export function TableFile({ table, upload, choose }) {
  const { name, total, sheets, reading, isText, notes = [], hidden, blank, error, lostTrack } = table;
  const isGuessed = error || reading?.encoding || notes.some((note) => note.includes("--encoding"));
  return html`
    <section class="panel">
      <div class="row">
        <span class="emblem good"><${Icon} name="file-spreadsheet" /></span>
        <div class="grow"><h2 class="clipped" title=${name}>${name}</h2>${total && html`<p class="muted">${t("{0} row|{0} rows", total)}</p>`}</div>
        <${FileButton} accept=${TABLE_TYPES} onFile=${upload}>${t("Replace")}<//>
      </div>
      ${sheets?.length > 1 && html`
        <${Select} label=${t("Sheet")} options=${sheets.map((sheet) => [sheet, t("Sheet: {0}", sheet)])} value=${reading.sheet}
          onChange=${(sheet) => choose(() => ({ sheet }))} />
      `}
      ${isText && isGuessed && html`
        <${Select} label=${t("Encoding")} options=${ENCODINGS} value=${reading?.encoding}
          onChange=${(encoding) => choose(() => ({ encoding: encoding || null }))} />
      `}
      ${notes.filter((note) => !note.startsWith("Reading the sheet")).map((note) => html`<p class="muted"><${Message} text=${note} /></p>`)}
      ${hidden > 0 && html`<p class="muted">${t("{0} hidden or filtered row is left out.|{0} hidden or filtered rows are left out.", hidden)}</p>`}
      ${blank && html`<p class="muted">${t("Left out, with nothing in these columns: row {0}", blank)}</p>`}
      ${error && html`<${Failure} error=${error} />`}
      ${lostTrack && html`
        <${Notice} tone="warn">
          ${t("Rows that were run before cannot be recognised, since a column that they were known by has gone. Make sure that none is in this table.")}
        <//>
      `}
    </section>
  `;
}

export function Columns({ workflow, table: { columns, reading: { headings, fixed } }, choose, hasBegun }) {
  const without = (entries, name) => Object.fromEntries(Object.entries(entries).filter(([other]) => other !== name));
  const match = ({ name, default: usual, example }) => {
    const fix = (value) => choose((last) => ({ fixed: { ...last.fixed, [name]: value } }));
    const take = (heading) => choose((last) => ({ fixed: without(last.fixed, name), headings: { ...last.headings, [name]: heading } }));
    const pick = (heading) => (heading === FIXED ? fix(usual ?? example ?? "") : take(heading));
    const [isFixed, id] = [Object.hasOwn(fixed, name), `${workflow.id}/fixed/${name}`];
    const none = usual === null ? t("Choose a column…") : t("Its default: {0}", usual);
    const options = [["", none], ...Object.keys(columns).map((heading) => [heading, heading]), [FIXED, t("The same in every row…")]];
    return html`
      <div class="match" key=${name}>
        <span><mark>${name}</mark></span>
        <${Select} label=${t("Column for {0}", name)} options=${options} value=${isFixed ? FIXED : headings[name]} onChange=${pick}
          aria-invalid=${!isFixed && !headings[name] && usual === null} />
        ${isFixed
          ? html`<${Editable} key=${id} id=${id} kind="boxed" label=${t("Value of {0}", name)} value=${fixed[name]} save=${fix} />`
          : headings[name] && html`<small class="muted clipped">${columns[headings[name]].filter(Boolean).slice(0, 3).join(", ")}</small>`}
      </div>
    `;
  };
  return html`
    <section class="panel">
      <h2>${t("Columns")}</h2>
      ${workflow.params.map(match)}
      ${hasBegun && html`<small class="muted">${t("If you change these, rows that are done show the new values, but are not entered again.")}</small>`}
    </section>
  `;
}

/** The first rows as they were read, while the columns are not matched yet. */
export function FirstRows({ columns }) {
  const [headings, cells] = [Object.keys(columns), Object.values(columns)];
  return html`
    <div class="scrolls" tabindex="0" role="group" aria-label=${t("The first rows")}>
      <table>
        <thead><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr></thead>
        <tbody>${cells[0]?.map((_, row) => html`<tr>${cells.map((column) => html`<td class="cell">${column[row]}</td>`)}</tr>`)}</tbody>
      </table>
    </div>
    <small class="muted">${t("These are the first rows. All are listed once the columns are chosen.")}</small>
  `;
}
