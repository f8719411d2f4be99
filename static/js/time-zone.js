// A new schedule's Monday morning is the reader's own.
(() => {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const option = [...document.querySelector("[name=timezone]").options].find(({ value }) => value === own);
  if (option) option.selected = true;
})();
