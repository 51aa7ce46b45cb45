// A sound for each of the four states, so that a volunteer can look at the guest.

import { byID } from "./dom.js";

/** Each note is a pitch in hertz and a length in seconds. */
const tunes = {
  lay: { shape: "sine", notes: [[520, 0.06]] },
  hold: { shape: "sine", notes: [[390, 0.05], [390, 0.05]] },
  done: { shape: "sine", notes: [[660, 0.1], [990, 0.22]] },
  stop: { shape: "square", notes: [[200, 0.22], [150, 0.35]] },
};

const audio = new AudioContext();
const isMuted = () => localStorage.getItem("muted") === "yes";

export function play(state) {
  if (isMuted() || audio.state !== "running") return;
  let start = audio.currentTime;
  for (const [pitch, length] of tunes[state].notes) {
    const tone = new OscillatorNode(audio, { type: tunes[state].shape, frequency: pitch });
    tone.connect(new GainNode(audio, { gain: 0.2 })).connect(audio.destination);
    tone.start(start);
    tone.stop(start + length);
    start += length + 0.04;
  }
}

export function setUpSound() {
  const toggle = byID("sound");
  const isOn = () => !isMuted() && audio.state === "running";
  const show = () => {
    toggle.textContent = isOn() ? "Turn sound off" : "Turn sound on";
  };
  toggle.addEventListener("click", () => {
    localStorage.setItem("muted", isOn() ? "yes" : "no");
    audio.resume().then(show);
  });
  // A browser keeps a page silent until someone has used it.
  for (const kind of ["click", "keydown"]) {
    document.addEventListener(kind, (event) => event.target !== toggle && audio.resume());
  }
  audio.addEventListener("statechange", show);
  show();
}
