/** The library as WebAssembly, gzipped and in base 64. */
declare module "virtual:packed-solver" {
  const packed: string;
  export default packed;
}
