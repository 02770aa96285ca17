/** Either end of the fence that the server puts around notes. */
export const fence = /<\/?memoor-notes>/;
