/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  // `npm test` checks the types of the whole project once, so the build need not repeat it.
  typescript: { ignoreBuildErrors: true },
  turbopack: { root: import.meta.dirname },
  // For the pages behind `forbidden()`.
  experimental: { authInterrupts: true },
};
