"""A model that plans through its maker's own computer tool, in a running conversation."""

import re
import time
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace

from PIL import Image

from pcagent.agent.dialects.computer_tools import TRANSLATORS, Meaning
from pcagent.agent.dialects.family import by_name, situation
from pcagent.agent.dialects.space import Space
from pcagent.agent.model_planner import CUT_OFF, MAX_UNUSABLE, giving_up, refusal
from pcagent.agent.planner import Decision
from pcagent.core.actions import Action, Fail, Finish, Wait, points_of
from pcagent.core.errors import ActionError
from pcagent.core.geometry import Box, Size
from pcagent.core.steps import Usage
from pcagent.grounding.dialects import Dialect
from pcagent.models.computer import Call, ComputerModel, Result, ToolReply, is_usable
from pcagent.prompts.planner import Briefing
from pcagent.prompts.render import render

_ENDING = re.compile(r"^[ *#]*(DONE|FAILED|CONFIRM)\b\**(?:[:.]\**|$)(.*)", re.MULTILINE | re.IGNORECASE | re.DOTALL)
_NO_ENDING = "Go on with the tool, or end with a line that starts with DONE, FAILED or CONFIRM."
_STALE = "The screen was used or changed meanwhile. Look again."

# A decision, or None while it waits.
Decisions = Iterator[Decision | None]


@dataclass(frozen=True)
class ToolPlanner:
    model: ComputerModel
    maker: str
    tool: str
    pointing: Dialect
    largest: Size

    @property
    def name(self) -> str:
        return self.model.name

    def decide(self, briefing: Briefing) -> Decision | None:
        """Where a conversation has ended, was broken off or belongs to a run that was stopped, a new one begins."""
        dialogue = briefing.state if isinstance(briefing.state, _Dialogue) else _Dialogue(self, briefing)
        while True:
            dialogue.briefing = briefing
            for decision in dialogue.decisions:
                return decision and replace(decision, state=dialogue)
            dialogue = _Dialogue(self, briefing, dialogue.thought, dialogue.usage)


class _Dialogue:
    """One conversation. It opens with the task and a summary of the steps so far, and so needs no earlier picture."""

    def __init__(self, planner: ToolPlanner, briefing: Briefing, thought: str = "", usage: Usage | None = None) -> None:
        self.briefing = briefing  # The latest.
        self.thought, self.usage = thought, usage or Usage()  # What no decision has carried yet.
        self._planner, self._space = planner, Space.of(briefing.size, planner.largest, planner.pointing)
        self._conversation = planner.model.converse(planner.tool, render("planner_tool"), self._space.sent)
        visited = [point for step in briefing.history for point in points_of(step.action)]
        self._translator = TRANSLATORS[planner.maker](self._space, visited[-1] if visited else None)
        self._acted = False  # Whether the loop has had a decision since the last reply.
        self._unusable = 0
        self.decisions = self._converse()

    def _converse(self) -> Decisions:
        text = situation(self.briefing, self._planner.pointing, self._planner.largest, lambda action: None)
        text += f"\n\nYou last wrote: {self.thought}" if self.thought else ""
        results: list[Result] = []
        shows_screen = True
        while self.briefing.size == self._space.frame:
            if is_last := self._conversation.is_full:
                text = f"{text}\n{render('planner_tool_summary')}".strip()
            if (reply := (yield from self._ask(results, text, shows_screen))) is None:
                return
            if reply.calls:
                results = yield from self._carry_out(reply.calls)
                text = " ".join(self.briefing.feedback) if self._acted else ""
            else:
                results = []
                if (answer := (yield from self._end(reply.text))) is None:
                    return
                text = answer
            # Only a zoom, which answers itself, makes the last screenshot good enough.
            shows_screen = self._acted or not (results and all(result.picture for result in results))
            if not self._acted:
                yield self._decision(Wait(), looks=True)
            # A maker refuses to go on from a safety check that was not agreed to, and nobody has been asked.
            if is_last or any(result.call.warnings and not result.approved for result in results):
                return

    def _ask(self, results: list[Result], text: str, shows_screen: bool) -> Generator[Decision, None, ToolReply | None]:
        """None once it has given up."""
        screenshot, complaint = self._picture(Box(0, 0, *self._space.frame)) if shows_screen else None, ""
        while True:
            reply = self._conversation.ask(results, f"{text}\n{complaint}".strip(), screenshot)
            self.usage, self._acted = self.usage + reply.usage, False
            if is_usable(reply):
                self.thought = f"{self.thought} {reply.text}".strip()
                return reply
            error = CUT_OFF if reply.cut_off else ActionError("The reply was empty or malformed.", _NO_ENDING)
            self._unusable, complaint = self._unusable + 1, f"Nothing of your last reply was done. {error}"
            if reply.refused or self._unusable >= MAX_UNUSABLE:
                yield self._last(refusal(reply, self.usage) if reply.refused else giving_up(error, self.usage))
                return None

    def _end(self, text: str) -> Generator[Decision | None, None, str | None]:
        """For a reply with no call. What to answer, or None if the task is over."""
        ending = _ENDING.search(text)
        word, rest = (ending[1].upper(), ending[2].strip()) if ending else ("", "")
        if word == "CONFIRM":
            problem = yield from self._do(Wait(), (rest or text,))
            return f"Ask again. {problem}" if problem else "The person agrees. Go on."
        if word:
            # A finish is put off if another window has come meanwhile.
            return (yield from self._do(Finish(rest or None) if word == "DONE" else Fail()))
        if (unusable := self._unusable + 1) >= MAX_UNUSABLE:
            yield self._last(giving_up(ActionError(f'It only wrote: "{text[:300]}"', ""), self.usage))
            return None
        self._unusable = unusable
        return _NO_ENDING

    def _carry_out(self, calls: Sequence[Call]) -> Generator[Decision | None, None, list[Result]]:
        results: list[Result] = []
        for call in calls:
            if results and results[-1].outcome != "done":
                results.append(Result(call, "skipped"))
                continue
            try:
                meaning = self._translator.translate(call)
                actions = [by_name(action, self.briefing) for action in meaning.actions]
            except ActionError as error:
                results.append(Result(call, "failed", str(error)))
                continue
            results.append((yield from self._answer(call, replace(meaning, actions=actions), call is calls[-1])))
        return results

    def _answer(self, call: Call, meaning: Meaning, is_last: bool) -> Generator[Decision | None, None, Result]:
        self.thought = f"{self.thought} {call.arguments.get('intent') or ''}".strip()
        warnings, until = call.warnings, time.monotonic() + meaning.seconds
        # The person is asked about an action, so a call with warnings needs one.
        for action in meaning.actions or ([Wait()] if warnings else []):
            if problem := (yield from self._do(action, warnings)):
                return Result(call, "failed", problem, approved=warnings != call.warnings)
            warnings = ()
        while time.monotonic() < until:
            yield None
        # The screenshot that ends a batch is taken when the results are sent.
        is_left = is_last and meaning.region == Box(0, 0, *self._space.frame)
        picture = self._picture(meaning.region) if meaning.region and not is_left else None
        return Result(call, "done", meaning.remark, picture, approved=bool(call.warnings))

    def _do(self, action: Action, warnings: tuple[str, ...] = ()) -> Generator[Decision, None, str | None]:
        """Why it was not done, or None if it was."""
        steps, misses = len(self.briefing.history), len(self.briefing.misses)
        decision = replace(self._decision(action), thought=self.thought, in_batch=self._acted, warnings=warnings)
        self._acted, self._unusable, self.thought = True, 0, ""
        yield decision
        if len(self.briefing.history) > steps:
            return None
        self.thought = decision.thought  # It may hold a note.
        return self.briefing.misses[-1].reason if len(self.briefing.misses) > misses else _STALE

    def _decision(self, action: Action, looks: bool = False) -> Decision:
        usage, self.usage = self.usage, Usage()
        return Decision("", action, usage if usage.calls else None, looks=looks)

    def _last(self, decision: Decision) -> Decision:
        self.usage = Usage()
        return decision

    def _picture(self, region: Box) -> Image.Image:
        """As large as a screenshot, so that a small region is enlarged."""
        sent = self._space.sent
        scale = min(sent.width / region.width, sent.height / region.height)
        size = (max(1, round(region.width * scale)), max(1, round(region.height * scale)))
        is_whole = region == Box(0, 0, *self._space.frame)
        return self.briefing.frame.crop(region).resize(sent if is_whole else size, Image.Resampling.LANCZOS)
