/** The page on which a person asks for a Grant's tools. */
export const requestPath = (grant: string): string => `/request/${encodeURIComponent(grant)}`;
