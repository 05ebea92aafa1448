// What each host does:
//   turn()          counts the people who have started, from 0. A host without it gives lists out at random.
//   keep(results)   stores an unfinished session, after each screen.
//   leave(results)  stores one as its page closes, where a host cannot replace a file.
//   save(results)   stores a session that has ended, or throws.
//   close()         runs as the person goes back to their recruiter.

const DATAPIPE = "https://pipe.jspsych.org/api";
const LAST_STEP = 1e6;

async function post(address, body, seconds, keepalive = false) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return fetch(address, { ...options, keepalive, signal: AbortSignal.timeout?.(seconds * 1000) });
}

const fileName = (part = "") => `results-${session.id}${part}.csv`;
const download = (results) => results.localSave("csv", fileName());

async function saveWithPhp(results) {
  const step = session.outcome ? LAST_STEP : session.trials.length;
  // A host without PHP may answer 200 with the script's own text.
  const reply = await (await post("save.php", { session: session.id, step, data: results.csv() }, 60)).json();
  if (!reply.saved) throw new Error(reply.error);
}

function sendToDataPipe(results, filename, keepalive) {
  return post(`${DATAPIPE}/data/`, { experimentID: STUDY.datapipeId, filename, data: results.csv() }, 60, keepalive);
}

// Pavlovia's plugin is meant to be a trial, which could not be tried again. So it is called here, on a jsPsych of its
// own that has only the results.
async function callPavlovia(command) {
  const display = element("div");
  document.body.append(element("div", { hidden: true }, display));
  const plugin = new jsPsychPavlovia({ data: jsPsych.data, getDisplayElement: () => display, finishTrial() {} });
  const errors = [];
  const errorCallback = (error) => errors.push(error);
  await plugin.trial(display, { command, participantId: session.id, dataFilter: (data) => data, errorCallback });
  display.parentNode.remove();
  if (errors.length) throw errors[0];
}

const HOSTS = {
  computer: {
    isShared: true,
    turn() {
      const key = `normsmith-turn-${STUDY.code}`;
      const turn = Number(localStorage.getItem(key));
      localStorage.setItem(key, turn + 1);
      return turn;
    },
    save: (results) => session.outcome !== "withdrawn" && download(results),
  },

  web: {
    turn: async () => (await (await post("save.php", { turn: true }, 10)).json()).turn,
    keep: saveWithPhp,
    save: saveWithPhp,
  },

  datapipe: {
    turn: async () =>
      (await (await post(`${DATAPIPE}/condition/`, { experimentID: STUDY.datapipeId }, 10)).json()).condition,
    leave: (results) => sendToDataPipe(results, fileName(`-part-${session.trials.length}`), true),
    async save(results) {
      const response = await sendToDataPipe(results, fileName());
      if (response.ok) return;
      // An earlier try arrived, though its reply did not.
      const { error } = await response.json();
      if (!/FILE_EXISTS/.test(error)) throw new Error(error);
    },
  },

  jatos: {
    ready: () => new Promise((resolve) => jatos.onLoad(resolve)),
    parameters: () => jatos.urlQueryParameters,
    // The batch session refuses a change that was made on an outdated copy, so two people never get one turn.
    async turn() {
      for (let attempt = 0; attempt < 5; attempt++) {
        const turn = jatos.batchSession.get("turn") ?? 0;
        try {
          await jatos.batchSession.set("turn", turn + 1);
          return turn;
        } catch {
          await new Promise((resolve) => setTimeout(resolve, 100 + 400 * Math.random()));
        }
      }
    },
    keep: (results) => jatos.submitResultData(results.json()),
    save: (results) => jatos.submitResultData(results.json()),
    // JATOS shows no page of a run that has ended, so ending it earlier would lose the code on a reload.
    close: () => (jatos.endStudyWithoutRedirect ?? jatos.endStudyAjax)(session.outcome === "finished"),
  },

  // Once a session is open, the plugin itself sends unfinished results as the page closes, if the lab has asked for them.
  pavlovia: {
    async keep() {
      if (!this.isOpen) await callPavlovia("init");
      this.isOpen = true;
    },
    async save() {
      await this.keep();
      await callPavlovia("finish");
    },
  },

  // It stores each trial as it ends, and numbers its conditions.
  cognition: {
    turn: () => (typeof CONDITION === "undefined" ? undefined : Number(CONDITION) + STUDY.lists.length - 1),
    save() {},
  },
};
