import type { FastifyRequest } from "fastify";

/** A route's own budget, given as `config: { limit }`. It takes the place of the global one. */
export interface Limit {
  /** Routes that name the same bucket share it. */
  bucket: string;
  perMinute: number;
  /** The error code of the 429. */
  code: string;
  /** Whom to count against, asked after authentication. By default, the caller's IP address. */
  per?: (request: FastifyRequest) => string;
}

declare module "fastify" {
  interface FastifyContextConfig {
    /** `false` exempts the route. */
    limit?: Limit | false;
  }
}
