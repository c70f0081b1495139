// Plays one instance for the benchmark. A guided one also tells the scripted person where its elements are.
function playInstance({ id, seed, guided }) {
  const report = (news) => reportToPcagent({ id, ...news });
  let viewport = null; // Where the page's corner is on the screen. Known once the pointer has moved over it.

  function scrollingPane(element) {
    let pane = element.parentElement;
    while (pane && !(pane.scrollHeight > pane.clientHeight && /auto|scroll/.test(getComputedStyle(pane).overflowY))) {
      pane = pane.parentElement;
    }
    return pane;
  }

  // Where to point for an element. If it is out of view: where to turn the wheel, and which way.
  function place({ selector, text, across }) {
    const element = [...document.querySelectorAll(selector)].find(
      (match) => match.getClientRects().length && (text === null || match.textContent.trim() === text),
    );
    if (!element || !viewport) return null;
    const onScreen = (x, y, scroll) => ({ x: Math.round(viewport.x + x), y: Math.round(viewport.y + y), scroll });
    const box = element.getClientRects()[0];
    const [x, y] = [box.left + box.width * across, box.top + box.height / 2];
    if (element.contains(document.elementFromPoint(x, y))) return onScreen(x, y, null);
    const pane = scrollingPane(element)?.getBoundingClientRect();
    if (!pane) return null;
    const middle = pane.top + pane.height / 2;
    return onScreen(pane.left + pane.width / 2, middle, y > middle ? "down" : "up");
  }

  // Answers the scripted person's questions. It never runs beside pcagent's replay.
  async function guide() {
    addEventListener(
      "mousemove",
      (event) => (viewport = { x: event.screenX - event.clientX, y: event.screenY - event.clientY }),
      true,
    );
    for (;;) {
      const question = await report({ idle: true });
      if (question) await report({ place: place(question) });
      await new Promise((resume) => setTimeout(resume, 50));
    }
  }

  playDraw(seed, report);
  if (guided) guide();
}
