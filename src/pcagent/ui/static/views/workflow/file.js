// A workflow's file as the page has it: every edit is saved at once, in its turn, and can be undone.

import { queue, Store } from "ui/lib/hooks.js";
import { call, get } from "ui/server.js";

const files = new Map();

/** Its `value` is `{workflow}` or `{error}`. One for each workflow, so that its edits keep their order across views. */
export class WorkflowFile extends Store {
  #inTurn = queue();

  static of(id) {
    return files.get(id) ?? files.set(id, new WorkflowFile(id)).get(id);
  }

  constructor(id) {
    super({});
    this.route = ["workflows", id];
  }

  /** Takes in what an editor or a taught fix has changed. With `wholly`, also new pictures and the place. */
  refresh(wholly) {
    return this.#inTurn(async () => {
      try {
        const workflow = await get(this.route, { unless: !wholly && this.value.workflow?.version });
        if (workflow) this.set({ workflow });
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
    return this.#inTurn(async () => {
      const { workflow } = this.value;
      this.set({ workflow: await call("PATCH", this.route, { json: { version: workflow.version, ...change(workflow) } }) });
    });
  }

  undo() {
    return this.edit(() => ({ travel: "undo" }));
  }

  redo() {
    return this.edit(() => ({ travel: "redo" }));
  }
}
