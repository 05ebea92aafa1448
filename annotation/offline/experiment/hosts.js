// What each host does: `turn` counts the people who have started, from 0, and `save` stores one person's results.
// A host with no `turn` gives lists out at random.

const DATAPIPE = "https://pipe.jspsych.org/api";

async function post(address, body, seconds) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return fetch(address, { ...options, signal: AbortSignal.timeout?.(seconds * 1000) });
}

const HOSTS = {
  computer: {
    turn() {
      const key = `normsmith-turn-${STUDY.code}`;
      const turn = Number(localStorage.getItem(key));
      localStorage.setItem(key, turn + 1);
      return turn;
    },
    save: (results, name) => results.localSave("csv", name),
  },

  web: {
    turn: async () => (await (await post("save.php", { turn: true }, 10)).json()).turn,
    async save(results, name) {
      // A host without PHP may answer 200 with the script's own text.
      const reply = await (await post("save.php", { name, data: results.csv() }, 60)).json();
      if (!reply.saved) throw new Error(reply.error);
    },
  },

  datapipe: {
    turn: async () =>
      (await (await post(`${DATAPIPE}/condition/`, { experimentID: STUDY.datapipeId }, 10)).json()).condition,
    async save(results, filename) {
      const response = await post(
        `${DATAPIPE}/data/`,
        { experimentID: STUDY.datapipeId, filename, data: results.csv() },
        60,
      );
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
    save: (results) => jatos.submitResultData(results.json()),
    close: (isFinished) => (jatos.endStudyWithoutRedirect ?? jatos.endStudyAjax)(isFinished),
  },

  // Pavlovia's plugin stores the results itself, in a last trial.
  pavlovia: {
    first: () => [{ type: jsPsychPavlovia, command: "init" }],
    last(end) {
      const errorCallback = () => {
        this.hasFailed = true;
        end();
      };
      return [{ type: jsPsychPavlovia, command: "finish", completedCallback: end, errorCallback }];
    },
    save() {
      if (this.hasFailed) throw new Error("Pavlovia did not store the results.");
    },
  },

  // It stores each trial as it ends, and numbers its conditions.
  cognition: {
    turn: () => (typeof CONDITION === "undefined" ? undefined : Number(CONDITION) + STUDY.lists.length - 1),
    save() {},
  },
};
