export { mountChart } from "../../catalog/charts/mountChart";
