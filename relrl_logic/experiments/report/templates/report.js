for (const agent of document.querySelectorAll(".agent:has(.episode)")) {
  const part = (selector) => agent.querySelector(selector);
  const frames = [...agent.querySelectorAll(".frame")];
  const slider = part("input");
  const policy = part(".policy");

  const light = (mark) => {
    for (const entry of policy.querySelectorAll("[data-mark]")) {
      entry.classList.toggle("lit", entry.dataset.mark === mark);
    }
    const lit = policy.querySelector(".lit");
    if (!lit) return;
    for (const branch of policy.querySelectorAll("details:has(.lit)")) branch.open = true;
    const top = lit.getBoundingClientRect().top - policy.getBoundingClientRect().top;
    if (top < 0 || top + lit.offsetHeight > policy.clientHeight) {
      policy.scrollTop += top - policy.clientHeight / 4;
    }
  };

  const show = (wanted) => {
    const position = Math.max(0, Math.min(wanted, frames.length - 1));
    const said = frames[position].querySelector(".said").textContent;
    slider.value = position;
    slider.setAttribute("aria-valuetext", said.split(", because ")[0]);
    frames.forEach((frame, index) => (frame.hidden = index !== position));
    // A button that is really disabled would drop the keyboard's focus.
    part(".back").setAttribute("aria-disabled", position === 0);
    part(".next").setAttribute("aria-disabled", position === frames.length - 1);
    light(frames[position].dataset.fires);
    return said;
  };

  const refresh = () => show(slider.valueAsNumber);
  const step = (by) => (part(".announcement").textContent = show(slider.valueAsNumber + by));
  slider.addEventListener("input", () => step(0));
  part(".back").addEventListener("click", () => step(-1));
  part(".next").addEventListener("click", () => step(1));
  agent.addEventListener("toggle", refresh);
  addEventListener("pageshow", refresh);
  refresh();
}

addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details.printed:not([open])")];
  const unfold = (open) => folded.forEach((details) => (details.open = open));
  unfold(true);
  addEventListener("afterprint", () => unfold(false), { once: true });
});
