// Starts a run, shows its screen and its thoughts as they come, and passes on the reader's consent.

import { fill, h } from "./dom.js";
import { address, get, link, work } from "./server.js";
import { t } from "./text.js";
import { badge, button, empty, failure, form, notice, select, worded } from "./widgets.js";

const APPLICATIONS = { impress: "Impress", calc: "Calc", writer: "Writer", editor: t("Editor"), chromium: "Chromium" };

export async function runView({ query, signal }) {
  await work.refresh();
  const last = work.state.run;
  const controls = requestForm(query.task && !last?.active ? query : (last?.request ?? {}));
  const [banner, screen, feed, log] = [h(".banner"), h(".live"), h("ol.feed"), h("pre")];
  const picture = h("img", { alt: t("The agent's screen") });
  const aside = h("aside", feed, h("details", h("summary", t("Log")), log));
  const [pictureChanged, bannerChanged, stepsChanged] = [changes(), changes(), changes()];
  let episode = null;

  function showBanner(run) {
    const latest = episode?.id === run?.episode ? episode : null;
    const shown = [run?.active, run?.question, run?.asked, run?.countdown, run?.error, latest?.outcome, latest?.steps.at(-1)?.kind === "finish"];
    if (bannerChanged(shown)) fill(banner, run && status(run, latest));
  }

  async function showSteps(run) {
    episode = run.episode ? await get(["episodes", run.episode]).catch(() => null) : null;
    const following = feed.scrollHeight - feed.scrollTop - feed.clientHeight < 40;
    fill(feed, episode?.steps.map((step) => entry(episode.id, step)), episode?.end.misses.map(missed));
    if (following) feed.scrollTop = feed.scrollHeight;
    showBanner(work.state.run);
  }

  let reading = Promise.resolve();
  work.watch(({ run, model }) => {
    controls.setBusy(Boolean(run?.active));
    aside.hidden = !run;
    showBanner(run);
    if (pictureChanged([run?.pictured, run?.active])) {
      if (run?.pictured) picture.src = address(["work", "run", "picture"], { at: run.pictured });
      fill(screen, run?.pictured ? picture : run?.active ? h("p.muted", t("Starting…")) : introduction(model));
    }
    if (run && stepsChanged([run.lines, run.episode, run.active])) {
      fill(log, run.lines.join("\n"));
      reading = reading.then(() => showSteps(run));
    }
  }, signal);
  return { title: t("Run"), node: h(".run", controls, banner, screen, aside) };
}

/** Gives a function that says whether its argument differs from the last. */
function changes() {
  let last;
  return (value) => last !== (last = JSON.stringify(value));
}

function requestForm({ task = "", like, sandbox = true, open = [], page, confirm = false }) {
  const text = h("textarea.grow", { rows: 1, required: true, placeholder: t("What should the agent do?") }, task);
  text.ariaLabel = t("Task");
  const places = { sandbox: t("In a private desktop"), screen: t("On this screen") };
  const where = select(t("Where"), places, sandbox ? "sandbox" : "screen", () => (opening.hidden = !inSandbox()));
  const inSandbox = () => where.value === "sandbox";
  const tick = (label, checked, value) => h("label", h("input", { type: "checkbox", checked, value }), label);
  const ticks = Object.entries(APPLICATIONS).map(([name, label]) => tick(label, open.includes(name), name));
  const site = h("input", { type: "url", value: page, placeholder: t("A web address"), "aria-label": t("A web address") });
  const opening = h(".row", { hidden: !sandbox }, h("span.muted", t("Open first:")), ticks, site);
  const asking = tick(t("Ask before each action"), confirm);
  const following = like && tick(t("Follow the chosen demonstration"), true);
  const submit = () =>
    work.start(["work", "run"], {
      task: text.value,
      sandbox: inSandbox(),
      open: ticks.filter(({ control }) => control.checked).map(({ control }) => control.value),
      page: site.value || null,
      like: following?.control.checked ? like : null,
      confirm: asking.control.checked,
    });
  const start = h("button.primary", t("Run"));
  const stop = button(t("Stop"), () => work.order("run", "stop"), { kind: "danger" });
  const choices = h("fieldset.row", where, opening, h(".grow"), following, asking);
  const setBusy = (busy) => {
    [text.disabled, choices.disabled, start.hidden, stop.hidden] = [busy, busy, busy, !busy];
  };
  return Object.assign(form("request", submit, h(".row", text, start, stop), choices), { setBusy });
}

function introduction(model) {
  const advice = model
    ? t("The agent follows the closest demonstration. Where there is none, this model plans: {0}.", model)
    : t("The agent follows the closest demonstration in your library. For tasks that it was never shown, start `pcagent ui` with a model's `--base-url` and `--model`.");
  return empty(t("Type a task, and watch it being done"), advice);
}

function status({ active, question, asked, countdown, error, files, episode: begun }, episode) {
  if (question) {
    const answer = (name) => () => work.order("run", name, asked);
    const choices = [button(t("Allow"), answer("allow"), { kind: "primary" }), button(t("Refuse and stop"), answer("refuse"))];
    return h(".notice.warn.row", { role: "alert" }, h("strong.grow", worded(question)), choices);
  }
  if (active && countdown) return notice("busy", t("Bring up the window to work in. The agent begins in {0} s.", countdown));
  const checking = episode?.steps.at(-1)?.kind === "finish";
  const activity = checking ? t("Checking the result…") : t("A risky action waits here for your consent.");
  if (active) return h(".notice.row", badge("running"), activity);
  if (error) return failure(error);
  if (!begun) return notice("", t("The run was stopped before it began."));
  if (!episode) return null;
  const { id, outcome, answer, end } = episode;
  const said = [answer, end.evidence && t("Verified: {0}.", end.evidence), end.reason, files && t("Its files are in {0}", files)];
  return h(
    ".notice.row",
    { role: "status" },
    badge(outcome),
    h("span.grow", worded(said.filter(Boolean).join(" "))),
    h("a.button", { href: link(["episode", id, "end"]) }, t("Open the episode")),
  );
}

function entry(id, step) {
  const number = h("a", { href: link(["episode", id, step.id]) }, step.id);
  return [step.misses.map(missed), h("li", number, h("", h("p", step.thought), h("code", step.action)))];
}

function missed({ action, reason }) {
  return h("li.missed", h("span", "×"), h("", h("code", action), h("p", reason)));
}
