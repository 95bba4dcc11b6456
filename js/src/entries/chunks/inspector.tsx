export { Costs } from "../../panels/inspector/Costs";
export { Inspector } from "../../panels/inspector/Inspector";
