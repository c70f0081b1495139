"""Applications' settings in a sandbox: no first-run dialog, no calls home, and typed text left as it is."""

import json
import re
from pathlib import Path

ENVIRONMENT = {
    "MOZ_LEGACY_PROFILES": "1",  # Or each installation of Firefox makes a new profile of its own.
    "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1",  # Or a release ignores `services.settings.server`.
    "MOZ_CRASHREPORTER_DISABLE": "1",
}

_OFFICE_FILE = ".config/libreoffice/4/user/registrymodifications.xcu"
_OFFICE_RECOVERY = re.compile(
    rb'<item oor:path="/org\.openoffice\.Office\.Recovery/Recovery(?:List|Info).*?</item>\n?', re.DOTALL
)
_AUTOCORRECTIONS = (
    "UseReplacementTable TwoCapitalsAtStart CapitalAtStartSentence ChangeUnderlineWeight SetInetAttribute "
    "ChangeOrdinalNumber AddNonBreakingSpace ChangeDash RemoveDoubleSpaces ReplaceSingleQuote ReplaceDoubleQuote "
    "CorrectAccidentalCapsLock"
)
_OFFICE_SETTINGS = {
    "Office.Common/Misc/ShowTipOfTheDay": "false",
    "Office.Common/Misc/FirstRun": "false",
    "Office.Common/Misc/UseLocking": "false",  # A killed sandbox would leave its documents locked.
    "Office.Impress/Misc/NewDoc/AutoPilot": "false",
    "Setup/Product/ooSetupLastVersion": "99.0",  # No release is news.
    "Setup/Office/ooSetupInstCompleted": "true",
    "Office.Calc/Input/AutoInput": "false",
    "Office.Writer/AutoFunction/Completion/Enable": "false",
    "Office.Linguistic/SpellChecking/IsSpellAuto": "false",
    **{f"Office.Common/AutoCorrect/{name}": "false" for name in _AUTOCORRECTIONS.split()},
}

_CHROMIUM = {
    "browser": {"custom_chrome_frame": False},
    # Or what the last row entered is offered over the form, and covers its next control.
    "autofill": {"profile_enabled": False, "credit_card_enabled": False},
    "credentials_enable_service": False,
    "search": {"suggest_enabled": False},  # Or what is typed in the address bar goes to a search engine.
}

_FIREFOX: dict[str, bool | int | str] = {
    # Welcome pages and offers.
    "browser.aboutwelcome.enabled": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "browser.startup.homepage": "about:blank",
    "browser.startup.page": 0,
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "browser.shell.checkDefaultBrowser": False,
    "browser.preonboarding.enabled": False,
    "termsofuse.bypassNotification": True,
    "datareporting.policy.dataSubmissionPolicyBypassNotification": True,
    "browser.newtabpage.activity-stream.asrouter.userprefs.cfr.addons": False,
    "browser.newtabpage.activity-stream.asrouter.userprefs.cfr.features": False,
    "browser.translations.automaticallyPopup": False,
    "browser.toolbars.bookmarks.visibility": "never",
    "browser.sessionstore.resume_from_crash": False,
    "toolkit.startup.max_resumed_crashes": -1,
    "browser.download.alwaysOpenPanel": False,
    "browser.tabs.inTitlebar": 0,
    "security.sandbox.warn_unprivileged_namespaces": False,
    # What it would remember of a form, and offer in the next.
    "signon.rememberSignons": False,
    "signon.generation.enabled": False,
    "signon.firefoxRelay.feature": "disabled",
    "security.insecure_field_warning.contextual.enabled": False,
    "browser.formfill.enable": False,
    "extensions.formautofill.addresses.enabled": False,
    "extensions.formautofill.creditCards.enabled": False,
    "browser.urlbar.autoFill": False,
    # Reports and experiments.
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "toolkit.telemetry.unified": False,
    "toolkit.telemetry.server": "",
    "telemetry.fog.test.localhost_port": -1,  # Drops every report, also the one that says that reports are off.
    "app.normandy.enabled": False,
    "app.shield.optoutstudies.enabled": False,
    "browser.discovery.enabled": False,
    "dom.private-attribution.submission.enabled": False,
    # Updates and lists.
    "app.update.auto": False,
    "app.update.checkInstallTime": False,
    "extensions.update.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "browser.search.update": False,
    "media.gmp-manager.updateEnabled": False,
    "media.gmp-manager.url": "data:,",
    "media.gmp-manager.allowLocalSources": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.blockedURIs.enabled": False,
    "browser.safebrowsing.provider.mozilla.updateURL": "",
    # Probes, suggestions and sponsored content.
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "network.prefetch-next": False,
    "network.dns.disablePrefetch": True,
    "browser.region.network.url": "",
    "browser.region.update.enabled": False,
    "dom.push.connection.enabled": False,
    "identity.fxaccounts.enabled": False,
    "browser.search.suggest.enabled": False,
    "browser.urlbar.quicksuggest.enabled": False,
    "browser.urlbar.speculativeConnect.enabled": False,
    "browser.places.speculativeConnect.enabled": False,
    "browser.urlbar.suggest.topsites": False,
    "browser.topsites.contile.enabled": False,
    "browser.newtabpage.activity-stream.showSponsored": False,
    "browser.newtabpage.activity-stream.showSponsoredTopSites": False,
    "browser.newtabpage.activity-stream.feeds.system.topsites": False,
    "browser.newtabpage.activity-stream.feeds.system.topstories": False,
}


def files() -> dict[str, str]:
    """Each file's place in HOME, and its text."""
    firefox = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _FIREFOX.items())
    return {
        ".config/gtk-3.0/settings.ini": "[Settings]\ngtk-enable-animations=false\n",
        ".config/gtk-4.0/settings.ini": "[Settings]\ngtk-enable-animations=false\n",
        _OFFICE_FILE: _office_profile(),
        ".config/chromium/Default/Preferences": json.dumps(_CHROMIUM),
        ".mozilla/firefox/profiles.ini": "[Profile0]\nName=sandbox\nIsRelative=1\nPath=sandbox\nDefault=1\n",
        # Not user.js, which would undo at each start what was changed in a kept profile.
        ".mozilla/firefox/sandbox/prefs.js": "".join(firefox),
        ".config/sqlitebrowser/sqlitebrowser.conf": "[checkversion]\nenabled=false\n",
        ".jedit/properties": "firstTime=false\ntip.show=false\n",
    }


def forget_open_documents(home: Path) -> None:
    """A sandbox ends LibreOffice with a signal, which it would take for a crash at its next start in that HOME."""
    file = home / _OFFICE_FILE
    settings, count = _OFFICE_RECOVERY.subn(b"", file.read_bytes())
    if count:
        (new := file.with_suffix(".new")).write_bytes(settings)
        new.replace(file)


def _office_profile() -> str:
    items = []
    for setting, value in _OFFICE_SETTINGS.items():
        path, _, name = setting.rpartition("/")
        items.append(
            f'<item oor:path="/org.openoffice.{path}">'
            f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item>\n'
        )
    return f'<?xml version="1.0"?>\n<oor:items xmlns:oor="http://openoffice.org/2001/registry">\n{"".join(items)}</oor:items>\n'
