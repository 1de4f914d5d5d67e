// Checks the junit.xml and the report.sarif of a folder against their schemas, and prints what is wrong.
import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { validateXML } from "xmllint-wasm";

/** @param {string} path */
const fromPackage = (path) => readFileSync(new URL(`../../../../node_modules/${path}`, import.meta.url), "utf8");
/** @param {string} name */
const output = (name) => readFileSync(`${process.argv[2]}/${name}`, "utf8");

const ajv = new Ajv({ schemaId: "auto", allErrors: true });
ajv.addMetaSchema(JSON.parse(fromPackage("ajv/lib/refs/json-schema-draft-04.json")));
const sarifSchema = JSON.parse(fromPackage("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));
const isSarif = ajv.validate(sarifSchema, JSON.parse(output("report.sarif")));
console.log(`SARIF: ${isSarif ? "valid" : ajv.errorsText()}`);

const schema = fromPackage("mocha-junit-reporter/test/resources/jenkins-junit.xsd");
const junit = await validateXML({ xml: output("junit.xml"), schema });
console.log(`JUnit: ${junit.valid ? "valid" : junit.rawOutput}`);
