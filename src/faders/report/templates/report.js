"use strict";

const STEPS_IN_A_BAR = 16;
const BARS = 4;

function play(audio) {
  // Moving on before a sound has started rejects the promise, which is no fault.
  audio.play().catch((error) => {
    if (error.name !== "AbortError") throw error;
  });
}

function rectangle(kind, x, y, width, height) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", "rect");
  for (const [name, value] of Object.entries({ class: kind, x, y, width, height })) {
    shape.setAttribute(name, value);
  }
  return shape;
}

// All steps share one range of pitches, so that a wider melody looks wider.
function drawRoll(svg, notes, steps) {
  const pitches = steps.flatMap((step) => step.notes.map((note) => note[2]));
  const top = Math.max(72, ...pitches) + 1;
  const height = top - Math.min(60, ...pitches) + 2;
  svg.setAttribute("viewBox", `0 0 ${BARS * STEPS_IN_A_BAR} ${height}`);
  svg.replaceChildren(
    ...[1, 3].map((bar) => rectangle("bar", bar * STEPS_IN_A_BAR, 0, STEPS_IN_A_BAR, height)),
    ...notes.map(([start, length, pitch]) => rectangle("note", start, top - pitch, length - 0.15, 1)),
  );
}

function setUpStepper(figure) {
  const steps = JSON.parse(figure.dataset.steps);
  const [slider, audio, roll, image] = ["input", "audio", "svg", "img"].map((tag) =>
    figure.querySelector(tag),
  );
  const show = () => {
    const step = steps[slider.value];
    figure.querySelector("output").textContent = step.label;
    figure.querySelector("a[download]").href = step.download;
    slider.setAttribute("aria-valuetext", step.label);
    audio.src = step.audio;
    if (roll) drawRoll(roll, step.notes, steps);
    if (image) image.src = step.image;
  };
  show();
  slider.addEventListener("input", show);
  slider.addEventListener("change", () => play(audio));
}

// Plotly reads tags in hover text, and labels are users' file names.
function asText(label) {
  return label.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function setUpCloud(figure) {
  const { x, y, z, labels, audio: sounds, colours } = JSON.parse(figure.dataset.points);
  const [plot, menu, audio] = [".plot", "select", "audio"].map((tag) => figure.querySelector(tag));
  const axis = (number) => ({ title: { text: `Isomap ${number}` }, showspikes: false });
  const draw = () => {
    const shading = menu && {
      color: colours[menu.value],
      colorscale: "Viridis",
      colorbar: { title: { text: asText(menu.value), side: "right" }, thickness: 12, len: 0.7 },
    };
    const marker = { size: 5, ...shading };
    const text = labels.map(asText);
    return Plotly.react(
      plot,
      [{ type: "scatter3d", mode: "markers", x, y, z, text, hoverinfo: "text", marker }],
      {
        margin: { l: 0, r: 0, t: 0, b: 0 },
        scene: { xaxis: axis(1), yaxis: axis(2), zaxis: axis(3), aspectmode: "cube" },
        uirevision: true,
      },
      { displayModeBar: false, responsive: true, scrollZoom: false },
    );
  };
  const listen = ({ points: [{ pointNumber }] }) => {
    // In three dimensions, Plotly repeats a click for as long as the button is down.
    if (audio.getAttribute("src") === sounds[pointNumber] && !audio.paused) return;
    figure.querySelector("output").textContent = labels[pointNumber];
    audio.src = sounds[pointNumber];
    play(audio);
  };
  menu?.addEventListener("change", draw);
  // A page may hold only a few WebGL drawings, so each exists only while it is in view.
  new IntersectionObserver(async (changes) => {
    Plotly.purge(plot);
    if (changes.at(-1).isIntersecting) (await draw()).on("plotly_click", listen);
  }).observe(plot);
}

function pauseOthers({ target }) {
  for (const audio of document.querySelectorAll("audio")) if (audio !== target) audio.pause();
}

document.querySelectorAll(".stepper").forEach(setUpStepper);
document.querySelectorAll(".cloud").forEach(setUpCloud);
document.addEventListener("play", pauseOthers, { capture: true });
