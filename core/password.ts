// Free of imports, so that forms can share these without loading the schemas.
export const MIN_PASSWORD_LENGTH = 10;
export const MAX_PASSWORD_LENGTH = 128;
