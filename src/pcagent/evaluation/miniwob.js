// Added to a MiniWoB++ page. It starts one draw with no time limit, and reports its task and each reward.

async function reportToPcagent(news) {
  const reply = await fetch("/", { method: "POST", body: JSON.stringify(news) });
  return reply.json();
}

function playDraw(seed, report) {
  function start() {
    const endEpisode = core.endEpisode;
    core.EPISODE_MAX_TIME = 2 ** 31 - 1;
    core.countdownTimer = () => {};
    core.endEpisode = (...given) => {
      const wasRunning = core.EP_TIMER !== null;
      endEpisode(...given);
      if (wasRunning) report({ reward: WOB_RAW_REWARD_GLOBAL });
    };
    Math.seedrandom(String(seed));
    core.startEpisodeReal();
    const task = core.getUtterance();
    report({ task: task.utterance ?? task });
  }
  addEventListener("load", () => setTimeout(start)); // After the task's own onload.
}

// As a planner is scored: with no second draw, and, like the benchmark's own screenshots, with no panel of rewards.
function playOnce(seed) {
  playDraw(seed, (news) => {
    if ("task" in news) {
      for (const id of ["reward-display", "click-canvas"]) document.getElementById(id).style.display = "none";
    } else {
      core.cover_div.textContent = "ENDED";
      core.cover_div.onclick = null;
    }
    reportToPcagent(news);
  });
}
