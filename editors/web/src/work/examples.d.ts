// The bundler gives the examples as text.

declare module "*.problog" {
  const text: string;
  export default text;
}
declare module "*.probalog" {
  export { default } from "*.problog";
}
declare module "*.csv" {
  export { default } from "*.problog";
}
declare module "*.bif" {
  export { default } from "*.problog";
}
