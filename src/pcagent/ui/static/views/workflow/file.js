// A workflow's file as the page has it: every edit is saved at once, in its turn, and can be undone.

import { queue, Store } from "ui/lib/hooks.js";
import { call, get } from "ui/server.js";

const KEPT_VERSIONS = 200;
const files = new Map();

/** Its `value` is `{workflow}` or `{error}`. One for each workflow, so that undo outlasts a look at another view. */
export class WorkflowFile extends Store {
  #inTurn = queue();
  #past = [];
  #future = [];

  static of(id) {
    return files.get(id) ?? files.set(id, new WorkflowFile(id)).get(id);
  }

  constructor(id) {
    super({});
    this.route = ["workflows", id];
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** Takes in what an editor or a taught fix has changed. With `wholly`, also new pictures and the place. */
  refresh(wholly) {
    return this.#inTurn(async () => {
      try {
        const workflow = await get(this.route, { unless: !wholly && this.value.workflow?.version });
        if (workflow) this.#advance(workflow);
      } catch (error) {
        if (error.status === 404 || !this.value.workflow) this.set({ error });
      }
    });
  }

  /** `revision` may be a function, which is given the workflow as it is once the edits before this one are done. */
  revise(revision) {
    return this.edit((workflow) => ({ revision: typeof revision === "function" ? revision(workflow) : revision }));
  }

  edit(change) {
    return this.#inTurn(async () => this.#advance(await this.#send(change(this.value.workflow))));
  }

  undo() {
    return this.#travel(this.#past, this.#future);
  }

  redo() {
    return this.#travel(this.#future, this.#past);
  }

  #travel(from, to) {
    return this.#inTurn(async () => {
      if (!from.length) return;
      const workflow = await this.#send({ text: from.at(-1) });
      from.pop();
      to.push(this.value.workflow.text);
      this.set({ workflow });
    });
  }

  #send(change) {
    return call("PATCH", this.route, { json: { version: this.value.workflow.version, ...change } });
  }

  #advance(workflow) {
    const last = this.value.workflow;
    if (last && !last.error && last.version !== workflow.version) {
      this.#past.push(last.text);
      this.#past.splice(0, this.#past.length - KEPT_VERSIONS);
      this.#future.length = 0;
    }
    this.set({ workflow });
  }
}
