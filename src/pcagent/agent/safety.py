"""Which actions need a person's consent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pcagent.core.actions import Action, Click, Keys, Launch, Read, Scroll, Type, TypeValue, targets_of
from pcagent.core.screen import Element, Window
from pcagent.core.words import standing_alone, words
from pcagent.desktop.protocols import Installed

RISKY = (
    *("delete", "erase", "empty trash", "uninstall", "pay", "buy", "purchase", "place order", "transfer", "send"),
    *("publish", "删除", "卸载", "支付", "付款", "购买", "转账", "发送", "发布"),
)
# In German, French, Spanish, Portuguese, Italian, Russian and Japanese. Consent to the English word covers them.
_TRANSLATIONS = {
    "delete": "löschen, supprimer, eliminar, borrar, excluir, apagar, elimina, удалить, 削除",
    "empty trash": "papierkorb leeren, vider la corbeille, vaciar papelera, esvaziar lixeira, svuota cestino",
    "uninstall": "deinstallieren, désinstaller, desinstalar, disinstalla, アンインストール",
    "pay": "bezahlen, zahlungspflichtig, payer maintenant, pagar, paga, оплатить, 支払う",
    "buy": "kaufen, acheter, comprar, acquista, купить, 購入",
    "transfer": "überweisen, virement, transferir, bonifico, перевести, 振込",
    "send": "senden, absenden, envoyer, enviar, invia, отправить, 送信",
    "publish": "veröffentlichen, publier, publicar, pubblica, опубликовать",
}
# A shell can do anything, and no word on a button warns of it.
TERMINALS = (
    *("terminal", "xterm", "konsole", "alacritty", "kitty", "rxvt", "tilix", "wezterm", "terminator", "ghostty"),
    *("cmd.exe", "powershell", "pwsh", "conhost", "openconsole", "wsl.exe", "mintty", "putty"),
)

_RISKY_CHORDS: dict[tuple[str, ...], str] = {("shift", "delete"): "delete", ("ctrl", "enter"): "send"}
# These open Start, its search, a Run dialog or a menu that holds one. GNOME's are no windows, nor are any over VNC.
_LAUNCHER_CHORDS = {("super",), ("ctrl", "esc"), ("alt", "f2"), *(("super", key) for key in "rsqx")}
_AGREEING = re.compile(
    r"(?:ok|okay|yes|confirm|continue|proceed|apply|accept)\b|确定|确认|是|继续"
    r"|(?:ja|oui|s[íì]|sim|да|はい|bestätigen|confirmer|confirmar|aceptar|conferma)$",
    re.IGNORECASE,
)
# A longer caption is prose that happens to hold the word.
_LONGEST_LABEL = 12


@dataclass(frozen=True)
class Reach:
    """An action, and what its input would reach."""

    action: Action
    elements: Sequence[Element | None]
    windows: Sequence[Window | None]
    texts: Sequence[str] = ()  # What is drawn at its points where no element is reported, and what its dialog asks.
    starts: Installed | None = None  # What a launch would start, where a desktop has been asked.
    warnings: Sequence[str] = ()  # A model's or its maker's. Nothing gives consent to these beforehand.
    deletes: bool = False  # It is the Delete key outside a text, where it takes a file, a message or a record.


@dataclass(frozen=True)
class Concern:
    word: str  # What --allow takes.
    why: str


@dataclass(frozen=True)
class Safety:
    risky: Sequence[str]
    denied: Sequence[str]

    def concerns(self, reach: Reach) -> list[Concern]:
        found = [
            Concern(name, f"it acts in {window.application}, a denied application")
            for window in reach.windows
            for name in self.denied
            if window and name and name.casefold() in window.application.casefold()
        ]
        if _may_run_a_command(reach):
            found.append(Concern("launcher", "it uses a launcher, which can run any command"))
        if isinstance(reach.action, Launch):
            found += self._starting(reach.starts or Installed(reach.action.name))
        texts = [*reach.texts, "delete"] if reach.deletes else reach.texts
        for label in _labels(reach.action, list(filter(None, reach.elements)), texts):
            found += self._risks(label)
        return list(dict.fromkeys(found))

    def _starting(self, application: Installed) -> list[Concern]:
        def among(*texts: str) -> list[str]:
            return [name for name in self.denied if name and any(name.casefold() in t.casefold() for t in texts)]

        denied = among(application.name, *application.aliases) or (among("terminal") if application.terminal else [])
        concerns = [Concern(name, f"it starts {application.name}, a denied application") for name in denied]
        return concerns + self._risks(application.name)

    def _risks(self, label: str) -> list[Concern]:
        def is_there(word: str) -> bool:
            return bool(re.search("|".join(map(standing_alone, translations(word))), label, re.IGNORECASE))

        return [
            Concern(word, f'"{word}" is on the list of risky words') for word in self.risky if word and is_there(word)
        ]


def translations(word: str) -> list[str]:
    """With the word itself."""
    return [word, *filter(None, _TRANSLATIONS.get(word, "").split(", "))]


def agrees(caption: str) -> bool:
    """Whether a button with that caption says yes to its dialog, without saying to what."""
    return bool(_AGREEING.match(caption.strip()))


def presses_focus(action: Action) -> bool:
    """Whether it would press a button that has the keyboard."""
    return (isinstance(action, Keys) and action.keys[-1] in ("enter", "space")) or (
        isinstance(action, Type) and ("\n" in action.text or action.text.startswith(" "))
    )


def may_press(action: Action) -> bool:
    return not (isinstance(action, Scroll | Read) or (isinstance(action, Click) and action.button == "right"))


def goes_to_active_window(action: Action) -> bool:
    return isinstance(action, Keys | Type | TypeValue)


def _may_run_a_command(reach: Reach) -> bool:
    keys = reach.action.keys if isinstance(reach.action, Keys) else None
    in_launcher = any(window and window.launcher for window in reach.windows)
    is_input = goes_to_active_window(reach.action) or bool(targets_of(reach.action))
    return keys in _LAUNCHER_CHORDS or (in_launcher and is_input and may_press(reach.action) and keys != ("esc",))


def _labels(action: Action, elements: list[Element], texts: Sequence[str]) -> list[str]:
    if not may_press(action):
        return []
    controls = (element for element in elements if not element.editable)
    labels = [text for control in controls for text in (control.caption, control.tip)]
    if not any(element.caption and not element.drawn for element in elements):
        labels += [target for target in targets_of(action) if isinstance(target, str)]
    chord = _RISKY_CHORDS.get(action.keys, "") if isinstance(action, Keys) else ""
    short = (text for text in texts if len(words(text)) <= _LONGEST_LABEL or "?" in text or "？" in text)
    return [chord, *short, *(label for label in labels if len(words(label)) <= _LONGEST_LABEL or not elements)]
