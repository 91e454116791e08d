for (const agent of document.querySelectorAll(".agent:has(.episode)")) {
  const part = (selector) => agent.querySelector(selector);
  const frames = [...agent.querySelectorAll(".frame")];
  const slider = part("input");
  const program = part(".program");

  const show = (position) => {
    slider.value = position;
    frames.forEach((frame, index) => (frame.hidden = index !== position));
    part(".back").disabled = position === 0;
    part(".next").disabled = position === frames.length - 1;
    for (const clause of program.querySelectorAll("span")) {
      const fires = clause.dataset.clause === frames[position].dataset.fires;
      clause.classList.toggle("lit", fires);
      if (fires) program.scrollTop = clause.offsetTop - program.clientHeight / 3;
    }
  };

  slider.addEventListener("input", () => show(slider.valueAsNumber));
  agent.addEventListener("toggle", () => show(slider.valueAsNumber));
  part(".back").addEventListener("click", () => show(slider.valueAsNumber - 1));
  part(".next").addEventListener("click", () => show(slider.valueAsNumber + 1));
  part(".tree").addEventListener("click", () => part(".tree").classList.toggle("zoomed"));
  show(0);
}
