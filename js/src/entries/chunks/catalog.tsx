export type { SurfaceProps } from "../../catalog/CardModel";
export { Surface } from "../../catalog/Surface";
export type { SurfaceAction } from "../../catalog/types";
