"use strict";

const POLL_MS = 80;
const WINDOW_S = 20;
const signed = (value) => (value < 0 ? "" : "+") + value.toFixed(2);
const CHARTS = {
  steering: { range: () => [-1, 1], format: signed },
  speed: { range: () => [0, 32], format: (mph) => `${mph.toFixed(1)} mph`, beside: "target" },
  throttle: { range: () => [-1, 1], format: signed },
  reply: {
    range: () => [0, Math.ceil(samples.reduce((most, each) => Math.max(most, each.reply), 1))],
    format: (ms) => `${ms.toFixed(1)} ms`,
  },
};

const element = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.body).getPropertyValue(name);
let samples = [];
let latest = 0;
let current = {};

function drawChart(key, { range, format, beside }) {
  const canvas = element(`${key}-chart`);
  const width = canvas.clientWidth;
  const height = canvas.clientHeight;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const [low, high] = range();
  const margin = 24;
  const y = (value) => height - 7 - ((value - low) / (high - low)) * (height - 14);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  for (const tick of [low, (low + high) / 2, high]) {
    pen.fillStyle = colour("--muted");
    pen.fillText(tick, 0, y(tick));
    pen.fillStyle = colour("--line");
    pen.fillRect(margin, y(tick), width, 1);
  }
  const last = samples.at(-1);
  if (!last) return;
  const x = (time) => width - ((last.time - time) / WINDOW_S) * (width - margin);
  pen.lineWidth = 1.6;
  pen.lineJoin = "round";
  for (const [series, name] of [[beside, "--orange"], [key, "--blue"]]) {
    if (!series) continue;
    pen.strokeStyle = colour(name);
    pen.beginPath();
    for (const sample of samples) pen.lineTo(x(sample.time), y(sample[series]));
    pen.stroke();
  }
  element(`${key}-now`).value = format(last[key]);
}

function showState(state, advice) {
  element("state").textContent = element("state").className = state;
  element("advice").textContent = advice ?? "";
}

function show(update) {
  current = update;
  if (update.latest < latest) samples = []; // The server was restarted.
  latest = update.latest;
  samples.push(...update.samples);
  samples = samples.filter((each) => each.time > samples.at(-1).time - WINDOW_S);
  showState(update.state, update.advice);
  const { path, ...pictures } = update.pictures;
  for (const [id, url] of Object.entries(pictures)) if (url) element(id).src = url;
  if (path) element("path").setAttribute("points", path.join(" "));
  if (document.activeElement !== element("speed")) element("speed").value = update.speed_mph;
  element("set-speed").value = `${update.speed_mph} mph`;
  element("stop").textContent = update.stopped ? "Go" : "Stop";
  element("stop").ariaPressed = update.stopped;
  element("record").textContent = update.recording ? "Stop recording" : "Record";
  element("record").ariaPressed = Boolean(update.recording);
  element("recording").textContent = update.recording ?? "";
  for (const [key, chart] of Object.entries(CHARTS)) drawChart(key, chart);
}

async function poll() {
  let wait = POLL_MS;
  try {
    if (!document.hidden) show(await (await fetch(`state?after=${latest}`)).json());
  } catch {
    showState("offline", "drive.py has stopped. Start it again, and this page will carry on.");
    wait = 1000;
  }
  setTimeout(poll, wait);
}

async function send(wish) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch("control", { method: "POST", headers, body: JSON.stringify(wish) });
  element("error").textContent = (await response.json()).error ?? "";
}

element("speed").oninput = (event) => send({ speed_mph: event.target.valueAsNumber });
element("stop").onclick = () => send({ stopped: !current.stopped });
element("record").onclick = () => send({ recording: !current.recording });
poll();
