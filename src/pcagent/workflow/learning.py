"""Works out a fix from what somebody did where a run stood still, and where the run goes on after that.

An act that stands in for a step gives it a new locator. One that has no step is added: as a handler or a branch, if it
dealt with something that may not come again.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile

from pcagent.agent.checks import COMPLAINT
from pcagent.agent.safety import agrees
from pcagent.core.locator import Locator
from pcagent.core.patterns import escape, is_within, normal
from pcagent.core.screen import Element
from pcagent.grounding.locating import column_of, find_all
from pcagent.workflow import schema
from pcagent.workflow.checks import passages
from pcagent.workflow.commits import is_a_search
from pcagent.workflow.documents import Where
from pcagent.workflow.fixes import Edit, Fix, Fork, Insert, Replace
from pcagent.workflow.outline import Node, every_step
from pcagent.workflow.pairing import Pairing, Reason
from pcagent.workflow.parameters import Parameters
from pcagent.workflow.schema import Condition, Step, names_of
from pcagent.workflow.screen import Look
from pcagent.workflow.shown import Act, Halt, Shown, closing_a_dialog, locator_of
from pcagent.workflow.windows import is_window, title_pattern, without_marks

_ENTRIES = schema.Fill | schema.Choose | schema.Tick | schema.Upload
_REQUIRED = re.compile(r"required|mandatory|fill (?:in|out)|必填", re.IGNORECASE)


@dataclass
class Learnt:
    fix: Fix = field(default_factory=Fix)
    resume: int | None = None  # By the old numbers. None if the run cannot safely go on.
    sent: Node | None = None  # The last step that they did, if that is a click or a key.
    has_committed: bool = False  # They did, or may have done, a step that commits.
    reads: list[tuple[str, Act]] = field(default_factory=list)  # With the names that the workflow has for them.
    checks: list[Step] = field(default_factory=list)  # Of a new branch, which the run itself does not come to.
    remarks: list[str] = field(default_factory=list)


def learn(halt: Halt, reason: Reason, what: Shown, now: Look, is_ready: bool) -> Learnt:
    """`is_ready` if the target of the step that the run stands at can be found `now`."""
    return _Learner(halt, reason, what, now, is_ready).learn()


class _Learner:
    def __init__(self, halt: Halt, reason: Reason, what: Shown, now: Look, is_ready: bool) -> None:
        self._halt, self._reason, self._shown, self._now, self._is_ready = halt, reason, what, now, is_ready
        self._node, self._edits = halt.node, list[Edit]()
        self._learnt = Learnt(resume=halt.node.last + 1 if reason == "after" else halt.node.number)
        self._pairing = Pairing(halt, reason, is_ready)

    def learn(self) -> Learnt:
        acts = list(self._shown.acts)
        if self._reason == "failed":
            acts = self._past_a_refusal(acts)
            acts = self._past_an_obstacle(acts)
        if isinstance(self._node.step, schema.Expect) and self._reason != "after":
            self._at_a_check(acts)
        elif not (self._reason == "failed" and self._forks(acts)):
            self._align(acts)
        self._learnt.fix = self._fix()
        return self._learnt

    def _past_a_refusal(self, acts: list[Act]) -> list[Act]:
        """A form was sent and refused, and they have mended it. Later runs must enter that before they send it."""
        sent, halt = self._halt.sent, self._halt
        complaints = [
            text for text, _ in passages(halt.look.elements) if COMPLAINT.search(text) or _REQUIRED.search(text)
        ]
        if sent is None or not (complaints or isinstance(self._node.step, schema.Expect)):
            return acts
        # The message that says what is missing will not come up again.
        rest = acts[len(closing_a_dialog(acts)) :]
        is_again = (act.does(halt.filled(sent)) or bool(complaints and act.intent.presses("enter")) for act in rest)
        index = next((index for index, again in enumerate(is_again) if again), len(rest))
        mending, again = rest[:index], rest[index : index + 1]
        entries = [act for act in mending if act.is_an_entry]
        is_only_mended = complaints and entries == mending and isinstance(self._node.step, schema.Expect)
        # Any form may say that its fields are required, and the failed step may be one of them.
        goes_on = any(self._pairing.is_its(node, act) for node in self._pairing.ahead[:1] for act in mending)
        if goes_on or not (entries and (again or is_only_mended)):
            return acts
        earlier = [node for node in halt.bound.outline.before(sent) if isinstance(node.step, _ENTRIES)]
        new = []
        for act in mending:
            if own := next((node for node in earlier if act.does(halt.filled(node))), None):
                self._correct(own, act)
            else:
                new.append(act)
        first = next((act for act in new if act.is_an_entry), None)
        before = halt.before_sending.elements if halt.before_sending else ()
        if first and not (self._shown.finds(first.step.target, before) or any(map(_REQUIRED.search, complaints))):
            # It has come up only now, as does a box that says "Save anyway".
            self._branch(self._node, first.in_view, [*new, *again], if_gone=True)
        elif first:
            self._insert(sent.where, new)
        self._learnt.has_committed, self._learnt.sent = bool(again) and sent.step.commits, sent
        return rest[index + 1 :]

    def _past_an_obstacle(self, acts: list[Act]) -> list[Act]:
        """A dialog or a banner stood in the step's way, and they have closed it."""
        node, halt = self._node, self._halt
        closing = closing_a_dialog(acts)
        if not closing and acts and halt.shows(node) and acts[0].has_gone:  # A banner that has no role of its own.
            closing = acts[:1]
        if any(act.does(halt.filled(each)) for each in self._pairing.ahead[:1] for act in closing):
            return acts  # It is the workflow's own dialog.
        rest = acts[len(closing) :]
        is_next_done = any(self._pairing.is_its(each, act) for each in self._pairing.ahead[:1] for act in rest)
        if not (closing and (self._is_ready or is_next_done or isinstance(node.step, schema.Expect))):
            return acts
        sign = self._shown.sign(closing, self._now)
        may_confirm = halt.sent is not None and halt.sent.step.commits and closing[-1].may_commit
        may_confirm = may_confirm and not closing[-1].step.optional
        is_a_command = any(act.says_it_commits and not agrees(act.intent.caption) for act in closing)
        steps = [act.step.model_copy(update={"commits": False, "optional": False}) for act in closing]
        params = {*halt.bound.workflow.params, *self._shown.new_values}  # A handler has no other values.
        is_general = sign and {name for part in (sign, *steps) for name in names_of(part)} <= params
        if sign and is_general and not (may_confirm or is_a_command) and node.where[0] != "handlers":
            handler = schema.If(condition=sign, then=tuple(steps))
            self._edits.append(Insert(("handlers", len(halt.bound.workflow.handlers)), [handler]))
        else:
            self._branch(node, sign or closing[0].in_view, closing, commits=may_confirm or is_a_command)
        if is_a_command and node.step.commits and not is_next_done:
            self._leave_off(f"`{closing[-1].step}` may have saved, and step {node.number} would save again.")
        return rest

    def _at_a_check(self, acts: list[Act]) -> None:
        """They may have pointed at what shows now that it worked."""
        node, sent = self._node, self._halt.sent
        pointed = acts.pop() if acts and acts[-1].intent.verb == "read" else None
        is_sent_again = sent and len(acts) == 1 and acts[0].does(self._halt.filled(sent))
        if is_sent_again and not self._shown.sign(acts, self._now, only_questions=True):
            self._learnt.has_committed = True
        elif any(act.does(self._halt.filled(each)) for each in self._pairing.ahead for act in acts):
            self._leave_off(f"Step {node.number} was not met, and you went on past it.")
        elif acts and any(act.may_commit for act in acts):
            self._branch(node, self._shown.sign(acts, self._now) or acts[0].in_view, acts, commits=True, if_gone=True)
        elif acts:
            self._insert(node.where, acts)
        if pointed is None:
            return
        part = normal(pointed.intent.first.step.value or pointed.intent.caption)
        lines = (text for text, _ in passages(pointed.scene) if is_within(escape(part), text))
        text = max(lines, key=len, default=part)
        if not part or COMPLAINT.search(text):
            self._remark(f'"{text}" does not show that it has worked.')
            return
        expectation = schema.Expectation(shows=self._shown.outcomes.pattern(text, set()))
        self._edits.append(Replace(node.where, node.step.model_copy(update={"expect": expectation})))

    def _forks(self, acts: list[Act]) -> bool:
        """The record that the step names is not there, and they have done the job in another way."""
        node, step = self._node, self._node.step
        if self._is_ready or not (step.target and _adds(acts, step.target)):
            return False
        commits = [act for act in acts if act.says_it_commits]
        if not commits or any(self._pairing.is_its(node, act) for act in acts):
            return False
        steps = self._steps(acts, with_outcomes=True, returning=False)
        self._edits.append(Fork(node.where, Condition(visible=step.target), steps))
        self._learnt.resume, self._learnt.has_committed = node.siblings[-1].last + 1, True
        self._learnt.checks = [self._shown.filled(check) for check in commits[-1].outcomes]
        return True

    def _align(self, acts: list[Act]) -> None:
        pairs = self._pairing.pairs(acts)
        if isinstance(self._node.step, schema.Window) and self._reason != "after":
            self._retitle(next(iter(pairs), None))
        node, done, skipped = self._node, list[Node](), list[Node]()
        gap: list[Act] = []
        for act in acts:
            if (own := pairs.get(act)) is None:
                gap.append(act)
                continue
            missed = [
                each for each in self._pairing.ahead if each.number < own.number and each not in (*done, *skipped)
            ]
            skipped += [each for each in missed if not each.step.optional]
            self._add(gap, done[-1] if done else None, own, act)
            self._pair(own, act)
            done, gap = [*done, own], []
        if done:
            self._learnt.resume = done[-1].number + 1
        if node in skipped and not (node.step.commits or _names_a_record(node) or self._halt.shows(node)):
            self._edits.append(Replace(node.where, skipped.pop(0).step.model_copy(update={"optional": True})))
        since = dropwhile(lambda act: act not in pairs or pairs[act].number < skipped[0].number, acts)
        # Entries do no harm if the run makes them again.
        if skipped and skipped[0] is not node and all(act.is_an_entry for act in since):
            self._learnt.resume = skipped[0].number
        elif skipped:
            self._edits.clear()
            self._leave_off(f"You left out step {skipped[0].number}, `{self._halt.filled(skipped[0])}`.")
            return
        self._end_with(gap, done[-1] if done else None)

    def _pair(self, node: Node, act: Act) -> None:
        old, learnt, filled = node.step, self._learnt, self._halt.filled(node)
        learnt.has_committed |= old.commits
        learnt.sent = node if isinstance(old, schema.Click | schema.Press) else None
        if isinstance(old, schema.Read) and isinstance(act.step, schema.Read):
            learnt.reads.append((old.variable, act))
        if self._reason == "step" and node is self._node:
            self._correct(node, act)
        elif act.does(filled):
            if node is self._node and act.is_an_entry:
                self._correct(node, act)
        elif old.commits and filled.target and len(find_all(filled.target, act.scene)) == 1:
            pass  # They have sent it in another way, and the step is as good as it was.
        elif old.verb == act.step.verb and old.target:
            parts = ("drag", "to") if isinstance(old, schema.Drag) else (old.verb,)
            self._replace(node, old.model_copy(update={key: getattr(act.step, key) for key in parts}))
        else:
            self._correct(node, act)

    def _correct(self, node: Node, act: Act) -> None:
        """A text that takes the place of a parameter's is right for this record only."""
        old, new = node.step, act.step
        if isinstance(old, schema.Tick) and isinstance(new, schema.Tick) and names_of(old) and not names_of(new):
            new = new.model_copy(update={"state": old.state})
        if lost := sorted(set(names_of(old)) - set(names_of(new))):
            self._remark(f"Step {node.number} stays as it is, since `{new}` does not use {{{lost[0]}}}.")
            return
        kept = {key: getattr(old, key) for key in ("optional", "commits", "wait", "timeout") if getattr(old, key)}
        if old.verb == new.verb:
            kept |= {key: getattr(old, key) for key in ("variable", "fresh", "secret") if getattr(old, key, None)}
        if old.verb == new.verb and old.target and self._reason == "failed" and act.does(self._halt.filled(node)):
            kept[old.verb] = old.target
        self._replace(node, new.model_copy(update=kept))

    def _replace(self, node: Node, step: Step) -> None:
        if step.model_dump() != node.step.model_dump():
            self._edits.append(Replace(node.where, step))

    def _retitle(self, first: Act | None) -> None:
        """The step waits for a window, and they have gone on in one of another title."""
        step, window = self._halt.filled(self._node), first.intent.first.window if first else self._now.window
        assert isinstance(step, schema.Window)
        if window is None or is_window(window, step.window) or (self._shown.acts and not first):
            return
        parameters = Parameters(self._halt.bound.workflow.task, self._halt.values, ())
        title = title_pattern(without_marks(window.title), parameters) or None
        locator = schema.WindowLocator(app=window.application, title=title, dialog=window.dialog)
        is_its_program = (step.window.app or window.application).casefold() == window.application.casefold()
        if (first or is_its_program) and set(names_of(self._node.step)) <= set(names_of(locator)):
            self._replace(self._node, self._node.step.model_copy(update={"window": locator}))

    def _add(self, acts: list[Act], earlier: Node | None, node: Node, own: Act) -> None:
        """Acts that came before the step that `own` does."""
        if not acts:
            return
        if self._reason == "after" and not earlier:
            self._insert(_after(self._node), acts, with_outcomes=True)
        elif earlier or self._reason == "step" or not own.does(self._halt.filled(node)):
            self._insert(node.where, acts)
        else:
            self._lead_to(acts, own.scene)

    def _end_with(self, acts: list[Act], last: Node | None) -> None:
        """Acts after the last step that they did."""
        node, learnt = self._node, self._learnt
        pending = [each for each in self._pairing.ahead if each.step.commits and each.number >= (learnt.resume or 0)]
        if not acts:
            return
        if self._reason == "after":
            self._insert(_after(last or node), acts, with_outcomes=True)
        elif last and last.step.commits and not (acts[0].dialog or acts[0].may_commit):
            self._remark(f"What you did after step {last.number} is not kept. To add it, use --after.")
        elif last and not (pending and any(act.may_commit for act in acts)):
            self._insert(_after(last), acts)
        elif last or (pending[:1] == [node] and any(act.may_commit for act in acts)):
            act = next(act for act in acts if act.may_commit)
            self._leave_off(f"`{act.step}` may have saved, and step {pending[0].number} would save again.")
        elif self._reason == "step":
            self._leave_off(f"None of that uses the values of step {node.number}, so it stays as it is.")
        elif self._is_ready:
            self._lead_to(acts, self._now.elements)
        else:
            self._leave_off(f"None of that stands for step {node.number}, and its target is still not there.")

    def _lead_to(self, acts: list[Act], scene: Sequence[Element]) -> None:
        """These have made the failed step possible."""
        node, target = self._node, self._node.step.target
        commits = any(act.says_it_commits for act in acts)
        is_a_page_between = acts[0].step.target is not None and not self._shown.finds(acts[0].step.target, scene)
        if any(act.intent.is_secret for act in acts) and acts[-1].step.target and is_a_page_between:
            self._set_up(acts)
        elif target and _names_a_record(node) and (_adds(acts, target) or not commits):
            self._branch(node, Condition(visible=target).negated, acts)
        elif is_a_page_between and not (commits and (self._halt.shows(node) or _names_a_record(node))):
            self._branch(node, acts[0].in_view, acts)
        elif commits:
            self._leave_off("That has saved something, and nothing on the screen tells a run when it should.")
        else:
            self._insert(node.where, acts)

    def _set_up(self, acts: list[Act]) -> None:
        """Signing in is tried once, and whenever it is asked for."""
        steps = tuple(act.step.model_copy(update={"commits": False}) for act in acts)
        sign_in = schema.If(condition=acts[-1].in_view, then=steps)
        self._edits.append(Insert(("setup", len(self._halt.bound.workflow.setup)), [sign_in]))

    def _insert(self, where: Where, acts: list[Act], with_outcomes: bool = False) -> None:
        self._edits.append(Insert(where, self._steps(acts, with_outcomes)))

    def _branch(
        self, node: Node, condition: Condition, acts: list[Act], commits: bool = False, if_gone: bool = False
    ) -> None:
        """With `if_gone`, not if the condition still holds: a run that has worked would save a second time."""
        self._learnt.has_committed |= commits
        if if_gone and (not condition.visible or self._shown.finds(condition.visible, self._now.elements)):
            self._remark("Nothing on the screen tells a run when it should do that, so it is not kept.")
            return
        last = next((act for act in reversed(acts) if act.may_commit), None) if commits else None
        steps = [
            step.model_copy(update={"commits": True}) if last and step is last.step else step
            for step in self._steps(acts)
        ]
        self._edits.append(Insert(node.where, [schema.If(condition=condition, then=tuple(steps))]))

    def _steps(self, acts: list[Act], with_outcomes: bool = False, returning: bool = True) -> list[Step]:
        steps = [
            step
            for act in acts
            for step in (*act.leading, act.step, *(act.outcomes if with_outcomes and act.step.commits else ()))
        ]
        self._learnt.reads += [(act.step.variable, act) for act in acts if isinstance(act.step, schema.Read)]
        held, last = self._halt.window, acts[-1].intent.first.window
        if returning and held and last and last.id != held.id:
            steps.append(schema.Window(window=locator_of(held)))
        return steps

    def _remark(self, text: str) -> None:
        self._learnt.remarks.append(text)

    def _leave_off(self, why: str) -> None:
        self._learnt.resume = None
        self._remark(why)

    def _fix(self) -> Fix:
        """With the parameters and the pictures that its steps need."""
        new = tuple(step for edit in self._edits for step in edit.steps)
        steps = every_step(self._halt.bound.workflow.model_copy(update={"steps": new}))
        names = {name for step in steps for name in names_of(step)}
        params = {n: schema.Parameter(example=value) for n, value in self._shown.new_values.items() if n in names}
        used = {part.picture for step in steps for part in schema.parts_of(step) if isinstance(part, Locator)}
        used -= set(self._halt.bound.workflow.pictures)
        for name in {getattr(step, "secret", None) for step in steps} - {None, *self._halt.bound.secrets}:
            self._remark(f"With this fix, a run needs the password in the variable {name}, and --secret {name}.")
        return Fix(self._edits, params, {name: each for name, each in self._shown.pictures.items() if name in used})


def _names_a_record(node: Node) -> bool:
    return bool(node.step.target and names_of(node.step.target))


def _adds(acts: Sequence[Act], target: Locator) -> bool:
    """Whether they have entered each value that names the target, and not just searched, or taken another record."""
    intents = [act.intent for act in acts]
    entries = (act for n, act in enumerate(acts, 1) if act.is_an_entry and not is_a_search(act.intent, intents[n:]))
    entered = {name for act in entries for name in names_of(act.step)}
    in_lists = (act for act in acts if act.intent.element and column_of(act.intent.element, act.scene))
    return bool(names_of(target)) and set(names_of(target)) <= entered and all(names_of(act.step) for act in in_lists)


def _after(node: Node) -> Where:
    return *node.where[:-1], int(node.where[-1]) + 1
