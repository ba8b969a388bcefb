export { movableClock } from "../../src/sandbox/chain/movable-clock.ts";
