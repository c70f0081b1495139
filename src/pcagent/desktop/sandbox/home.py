"""A sandbox's private HOME."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from pcagent.core.errors import UserError
from pcagent.desktop.sandbox import profiles

DOCK_HEIGHT = 34

_OPENBOX = f"""<openbox_config xmlns="http://openbox.org/3.4/rc">
  <desktops><number>1</number></desktops>
  <theme><name>Clearlooks</name><titleLayout>LIMC</titleLayout><animateIconify>no</animateIconify></theme>
  <margins><bottom>{DOCK_HEIGHT}</bottom></margins>
  <keyboard>
    <keybind key="A-Tab"><action name="NextWindow"/></keybind>
    <keybind key="A-S-Tab"><action name="PreviousWindow"/></keybind>
    <keybind key="A-F4"><action name="Close"/></keybind>
  </keyboard>
  <mouse>
    <context name="Client Titlebar">
      <mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
      <mousebind button="Right" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>
    </context>
    <context name="Titlebar">
      <mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
      <mousebind button="Left" action="DoubleClick"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="Top Bottom Left Right TLCorner TRCorner BLCorner BRCorner">
      <mousebind button="Left" action="Drag"><action name="Resize"/></mousebind>
    </context>
    <context name="Iconify"><mousebind button="Left" action="Click"><action name="Iconify"/></mousebind></context>
    <context name="Maximize">
      <mousebind button="Left" action="Click"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="Close"><mousebind button="Left" action="Click"><action name="Close"/></mousebind></context>
  </mouse>
  <applications>
    <application type="normal"><maximized>yes</maximized><focus>yes</focus></application>
    <application type="dialog"><focus>yes</focus></application>
  </applications>
</openbox_config>
"""


@contextmanager
def kept(profile: Path) -> Iterator[None]:
    """Takes a folder as a HOME that lasts. Two sandboxes in one would share, and spoil, their applications' state."""
    lock = FileLock(profile / ".pcagent-profile", timeout=0, mode=0o600)
    try:
        profile.mkdir(mode=0o700, parents=True, exist_ok=True)
        if any(profile.iterdir()) and not (profile / "Documents").is_symlink():
            raise UserError(f"{profile} is not a sandbox's profile.", "Name a new or empty folder for --profile.")
        lock.acquire()
    except Timeout as error:
        raise UserError(f"Another sandbox is using {profile}.", "Wait for it, or name another profile.") from error
    except OSError as error:
        raise UserError(f"Cannot use {profile}: {error.strerror}.", "Name a folder that you can write to.") from error
    try:
        yield
    finally:
        lock.release()


def seed(home: Path, files: Path) -> None:
    """Makes `files` the documents and downloads folder. Settings that a kept home already has stay."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    documents = home / "Documents"
    documents.unlink(missing_ok=True)
    documents.symlink_to(files)
    desktop = {
        ".config/user-dirs.dirs": 'XDG_DOCUMENTS_DIR="$HOME/Documents"\nXDG_DOWNLOAD_DIR="$HOME/Documents"\n',
        ".config/openbox/rc.xml": _OPENBOX,
    }
    for name, text in (desktop | profiles.files()).items():
        if not (path := home / name).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    profiles.forget_open_documents(home)
