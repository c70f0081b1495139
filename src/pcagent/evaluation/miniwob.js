// Added to a MiniWoB++ page, after the server has defined SEED. It starts one draw with no time limit, and reports.
addEventListener("load", () =>
  // After the task's own onload.
  setTimeout(() => {
    const report = (news) => fetch("/", { method: "POST", body: JSON.stringify(news) });
    const endEpisode = core.endEpisode;
    core.EPISODE_MAX_TIME = 2 ** 31 - 1;
    core.countdownTimer = () => {};
    core.endEpisode = (...given) => {
      endEpisode(...given);
      core.cover_div.textContent = "ENDED";
      core.cover_div.onclick = null;
      report({ reward: WOB_RAW_REWARD_GLOBAL });
    };
    // The benchmark's own screenshots leave out the panel of rewards.
    for (const id of ["reward-display", "click-canvas"]) document.getElementById(id).style.display = "none";
    Math.seedrandom(String(SEED));
    core.startEpisodeReal();
    const task = core.getUtterance();
    report({ task: task.utterance ?? task });
  }),
);
