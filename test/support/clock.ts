/** A clock that runs with real time and can be pushed ahead. */
export function movableClock() {
  let offset = 0;
  return Object.assign(() => new Date(Date.now() + offset), {
    advance(milliseconds: number) {
      offset += milliseconds;
    },
  });
}
