// Deploys through the example's plugin with the published SDK, previews, refreshes and destroys.
// Usage: node deploy.js PLUGIN_FOLDER
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const aws = require("@pulumi/aws");
const { LocalWorkspace } = require("@pulumi/pulumi/automation");

async function program() {
  const vpc = new aws.ec2.Vpc("network", { cidrBlock: "10.0.0.0/16", tags: { team: "edge" } });
  new aws.ec2.Subnet("public", { vpcId: vpc.id, cidrBlock: "10.0.1.0/24" });
  const gateway = new aws.ec2.InternetGateway("gateway", { vpcId: vpc.id });
  new aws.ec2.RouteTable("routes", { vpcId: vpc.id, routes: [{ cidrBlock: "0.0.0.0/0", gatewayId: gateway.id }] });
  new aws.ec2.SecurityGroup("web", {
    vpcId: vpc.id,
    ingress: [{ protocol: "tcp", fromPort: 443, toPort: 443, cidrBlocks: ["0.0.0.0/0"] }],
  });
  new aws.cloudwatch.LogGroup("logs", { retentionInDays: 7 });
  new aws.dynamodb.Table("orders", { hashKey: "id", billingMode: "PAY_PER_REQUEST", attributes: [{ name: "id", type: "S" }] });
  new aws.iam.Role("worker", { assumeRolePolicy: aws.iam.assumeRolePolicyForPrincipal({ Service: "ec2.amazonaws.com" }) });
  new aws.sns.Topic("events");
  const queue = new aws.sqs.Queue("jobs");
  new aws.ssm.Parameter("queue-url", { type: "String", value: queue.url });
  return { tagsAll: vpc.tagsAll };
}

async function main(pluginFolder) {
  if (!pluginFolder || !process.env.AWS_ENDPOINT_URL) {
    throw new Error("give the plugin's folder, and set AWS_ENDPOINT_URL to the address of moto");
  }
  const state = fs.mkdtempSync(path.join(os.tmpdir(), "trestle-aws-"));
  const stack = await LocalWorkspace.createStack(
    { projectName: "example", stackName: "dev", program },
    {
      workDir: state,
      envVars: { PULUMI_CONFIG_PASSPHRASE: "example" },
      projectSettings: {
        name: "example",
        runtime: "nodejs",
        backend: { url: `file://${state}` },
        plugins: { providers: [{ name: "aws", path: path.resolve(pluginFolder) }] },
      },
    },
  );
  await stack.setConfig("aws:defaultTags", { value: JSON.stringify({ tags: { owner: "trestle" } }) });
  const show = (step, result) => console.log(`${step}: ${JSON.stringify(result)}`);

  const up = await stack.up();
  show("up", up.summary.resourceChanges);
  show("tagsAll", up.outputs.tagsAll.value);
  show("preview", (await stack.preview()).changeSummary);
  show("refresh", (await stack.refresh()).summary.resourceChanges);
  show("destroy", (await stack.destroy()).summary.resourceChanges);
  fs.rmSync(state, { recursive: true });
}

main(process.argv[2]).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
