// A private desktop, live, through noVNC.

import { Button, Spinner } from "ui/lib/controls.js";
import { useListener } from "ui/lib/hooks.js";
import { classes, html, useEffect, useRef, useState } from "ui/lib/html.js";
import { t } from "ui/lib/text.js";
import { address } from "ui/server.js";

const RECONNECT_DELAY = 1000;
const LEAVE_KEY = "F6";

/**
 * With `isYours`, the reader's mouse and keys go there. The keys go by way of a hidden field, since a canvas takes
 * nothing from an input method.
 */
export function Desktop({ work, isYours }) {
  const [frame, screen, field, link] = [useRef(), useRef(), useRef(), useRef({})];
  const [attempt, setAttempt] = useState(0);
  const [isConnected, setConnected] = useState(false);

  useEffect(() => {
    let [isWanted, timer] = [true];
    import("ui/vendor/novnc/core/rfb.js").then(({ default: RFB }) => {
      if (!isWanted || !work.stream) return;
      const socket = new WebSocket(`ws://${location.host}${address(["work", work.id, "desktop"])}`);
      const rfb = new RFB(screen.current, socket);
      Object.assign(rfb, { viewOnly: true, scaleViewport: true, focusOnClick: false, background: "none", qualityLevel: 9, compressionLevel: 1 });
      rfb.addEventListener("connect", () => setConnected(true));
      rfb.addEventListener("disconnect", () => {
        if (!isWanted) return;
        link.current = {};
        setConnected(false);
        timer = setTimeout(setAttempt, RECONNECT_DELAY, attempt + 1);
      });
      link.current = { rfb, socket };
    });
    return () => {
      isWanted = false;
      clearTimeout(timer);
      link.current.rfb?.disconnect();
      link.current = {};
      setConnected(false);
    };
  }, [work.id, work.stream, attempt]);

  const hasHands = Boolean(isYours && isConnected);
  useEffect(() => {
    if (link.current.rfb) link.current.rfb.viewOnly = !hasHands;
    if (hasHands) field.current.focus();
    else if (document.fullscreenElement) document.exitFullscreen();
  }, [hasHands]);
  // Ctrl+W is meant for the desktop, and a browser keeps it for itself.
  useListener(window, "beforeunload", (event) => hasHands && document.activeElement === field.current && event.preventDefault());

  const type = (text) => text && link.current.socket?.send(text);
  const flush = (event) => {
    if (event.isComposing) return;
    type(field.current.value);
    field.current.value = "";
  };
  const forward = (event) => {
    if (event.key === LEAVE_KEY) {
      event.preventDefault();
      return frame.current.querySelector("button").focus();
    }
    const key = keyFor(event);
    if (!key) return;
    event.preventDefault();
    const locks = { modifierCapsLock: event.getModifierState("CapsLock"), modifierNumLock: event.getModifierState("NumLock") };
    screen.current.querySelector("canvas")?.dispatchEvent(new KeyboardEvent(event.type, { key, code: event.code, location: event.location, ...locks }));
  };
  const paste = async () => {
    const text = await navigator.clipboard.readText().catch(() => {
      throw { problem: t("The browser does not let the page read your clipboard."), remedy: t("Allow it, or type the text.") };
    });
    type(text);
    field.current.focus();
  };
  const enlarge = async () => {
    await (document.fullscreenElement ? document.exitFullscreen() : frame.current.requestFullscreen());
    navigator.keyboard?.lock().catch(() => {});
    field.current.focus();
  };
  return html`
    <div class=${classes("desktop", { yours: hasHands })} ref=${frame} data-connected=${isConnected}>
      <div class="display" ref=${screen} onPointerDownCapture=${() => hasHands && field.current.focus()} />
      ${!isConnected && html`<p class="waiting" role="status"><${Spinner} />${t("Starting the private desktop…")}</p>`}
      <textarea class="keys" ref=${field} disabled=${!hasHands} aria-label=${t("The private desktop. F6 leaves it.")} autocomplete="off" spellcheck=${false}
        onKeyDown=${forward} onKeyUp=${forward} onInput=${flush} oncompositionend=${flush} />
      <div class="row desktop-tools">
        <span class="grow muted clipped">
          ${hasHands ? t("Your mouse and keys go to this desktop. F6 leaves it.") : isConnected && t("You are watching.")}
        </span>
        ${hasHands && html`
          <${Button} kind="quiet" icon="clipboard" onClick=${paste}>${t("Type my clipboard")}<//>
          <${Button} kind="quiet" icon="maximize" onClick=${enlarge}>${t("Full screen")}<//>
        `}
      </div>
    </div>
  `;
}

/** What to send as a key. Nothing for a letter that the desktop's US layout lacks, which is typed as text instead. */
function keyFor(event) {
  const { key, code } = event;
  if (event.isComposing || event.keyCode === 229 || ["Dead", "Process", "Unidentified"].includes(key)) return null;
  if (/^[ -~]+$/.test(key)) return key;
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  return isShortcut && code.startsWith("Key") ? code.slice(3).toLowerCase() : null;
}
