/** Answers to what cdk-nag and cfn-lint find in the template. */
import { Aspects, type CfnResource, Stack, Validations } from 'aws-cdk-lib';
import { CfnPolicy } from 'aws-cdk-lib/aws-iam';
import type { IConstruct } from 'constructs';

/** Accepts a finding of cdk-nag's AWS Solutions pack. */
export function acknowledge(construct: IConstruct, rule: string, reason: string): void {
  Validations.of(construct).acknowledge({ id: `AwsSolutions-${rule}`, reason });
}

const WILDCARD_REASONS: [RegExp, string][] = [
  [
    /\/(inbox|results|models|tables|work)\/\*$/,
    'Objects are named as they arrive, so access is given to one prefix of the bucket.',
  ],
  [
    /:execution:.*[:/]\*$/,
    'Executions are named as they start, so access is given to those of this one state machine.',
  ],
  [/(Coordinator|Worker)\w*\.Arn>:\*$/, 'This covers the versions of one function.'],
  [/^\*$/, "Step Functions' log delivery actions do not support resource-level permissions."],
];

/** A resource as cdk-nag spells it in a finding. */
function spell(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value);
  const {
    Ref,
    'Fn::GetAtt': attribute,
    'Fn::Join': join,
  } = value as { Ref?: string; 'Fn::GetAtt'?: string[]; 'Fn::Join'?: [string, unknown[]] };
  return join
    ? join[1].map(spell).join(join[0])
    : Ref || attribute
      ? `<${Ref ?? attribute?.join('.')}>`
      : JSON.stringify(value);
}

/** Accepts the wildcards in a construct's policies that have a reason above. Any other remains a finding. */
export function acknowledgeWildcards(construct: IConstruct): void {
  Aspects.of(construct).add({
    visit(node: IConstruct): void {
      if (!(node instanceof CfnPolicy)) return;
      const { Statement } = Stack.of(node).resolve(node.policyDocument) as {
        Statement: { Action: unknown; Resource: unknown }[];
      };
      for (const { Action, Resource } of Statement) {
        for (const resource of [Resource].flat().map(spell)) {
          const reason = WILDCARD_REASONS.find(([pattern]) => pattern.test(resource))?.[1];
          const onlyLogs = [Action].flat().every((action) => String(action).startsWith('logs:'));
          if (reason && (resource !== '*' || onlyLogs)) acknowledge(node, `IAM5[Resource::${resource}]`, reason);
        }
      }
    },
  });
}

/** The CDK makes a resource depend on its role as well as on the role's policy, which cfn-lint finds redundant. */
export function dependOnPolicyAlone(construct: IConstruct, role: IConstruct): void {
  const policy = role.node.findChild('DefaultPolicy').node.defaultChild as CfnPolicy;
  (construct.node.defaultChild as CfnResource).addOverride('DependsOn', [policy.logicalId]);
}
