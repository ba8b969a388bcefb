/**
 * Reloads an overlay whose files did not arrive, since nobody is at its keyboard. It asks first:
 * a reload with the server down would put the browser's own error page on air.
 */
export const OVERLAY_WATCHDOG = `
addEventListener("load", () => setInterval(() => {
  if (document.getElementById("overlay")) return;
  fetch(location.href).then(({ ok }) => ok && location.reload(), () => undefined);
}, 3000));`;
