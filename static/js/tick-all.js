document.querySelector("[data-tick-all]")?.addEventListener("click", ({ target }) => {
  const boxes = [...target.form.querySelectorAll("[type=checkbox]")];
  const ticked = boxes.some((box) => !box.checked);
  boxes.forEach((box) => (box.checked = ticked));
});
