import { type ReactNode, useState } from "react";
import type { InputOf, OutputOf } from "../../../sdk/index.ts";
import { ActionButton } from "../../components/dialog.tsx";
import {
  CheckField,
  type FormValues,
  parseList,
  SelectField,
  type SelectOption,
  TextAreaField,
  TextField,
} from "../../components/fields.tsx";
import { ExternalLink } from "../../components/links.tsx";
import { showProposal } from "../../components/proposal.tsx";
import { Banner } from "../../components/states.tsx";
import { api } from "../../data/api.ts";
import { describeAccount } from "./account.ts";

type Provider = OutputOf<"provider_show">;

/**
 * Prefixes the names of the provider's credential fields, so that they cannot collide with the form's own.
 */
const CREDENTIAL_PREFIX = "value:";

function AccountFields({ auth, connection }: Provider): ReactNode {
  const options: SelectOption[] = [
    ...(connection ? [["", "Keep the present account"] as SelectOption] : []),
    ...auth.map(({ type }): SelectOption => [type, describeAccount(type)]),
  ];
  const [type, setType] = useState(connection ? "" : auth[0]?.type);
  const fields = auth.find((method) => method.type === type)?.fields ?? [];
  return (
    <>
      <SelectField
        label="Account"
        name="auth"
        options={options}
        value={type}
        onChange={(event) => setType(event.target.value)}
      />
      {fields.map(({ key, label, description, required, secret, multiline }) => {
        const fieldProps = { label, hint: description, name: CREDENTIAL_PREFIX + key, required };
        return multiline ? (
          <TextAreaField key={type + key} {...fieldProps} />
        ) : (
          <TextField
            key={type + key}
            {...fieldProps}
            type={secret ? "password" : "text"}
            autoComplete="new-password"
          />
        );
      })}
      {fields.length > 0 && <small>These go to the provider server. toolgrant keeps none of them.</small>}
    </>
  );
}

function AudienceFields({ access, groups }: Provider): ReactNode {
  const [restricted, setRestricted] = useState(access !== "open");
  return (
    <>
      <fieldset className="stack tight">
        <legend>Who may use it</legend>
        <CheckField
          type="radio"
          name="access"
          checked={!restricted}
          onChange={() => setRestricted(false)}
          label="Open: whoever is granted the tool"
        />
        <CheckField
          type="radio"
          name="access"
          checked={restricted}
          onChange={() => setRestricted(true)}
          label="Restricted: only those in some groups"
        />
      </fieldset>
      {restricted && (
        <TextField
          label="Groups"
          name="groups"
          required
          pattern=".*[^,\s].*"
          defaultValue={groups.join(", ")}
          hint="Separated by commas."
        />
      )}
    </>
  );
}

export function ProviderActions({ provider }: { provider: Provider }): ReactNode {
  const { id, name, connector, access, connection } = provider;
  async function connect({ auth, groups, ...fields }: FormValues): Promise<ReactNode> {
    const given = Object.entries(fields).flatMap(([field, value]) =>
      field.startsWith(CREDENTIAL_PREFIX) && value ? [[field.slice(CREDENTIAL_PREFIX.length), value]] : [],
    );
    const { authorizationUrl, proposal } = await api.providerConnect({
      provider: id,
      connector,
      groups: parseList(groups) ?? [],
      ...(auth && { auth: auth as InputOf<"provider_connect">["auth"], values: Object.fromEntries(given) }),
    });
    return (
      <>
        {auth && !authorizationUrl && <Banner tone="good">The account is connected.</Banner>}
        {authorizationUrl && (
          <Banner tone="warn">
            <p>The account is not connected until a person gives consent.</p>
            <ExternalLink href={authorizationUrl}>Give consent</ExternalLink>
          </Banner>
        )}
        {proposal && showProposal(proposal)}
      </>
    );
  }
  const disconnect = async (): Promise<ReactNode> => {
    const { proposal } = await api.providerDisconnect({ provider: id, connector });
    return (
      <>
        <Banner tone="good">The server has forgotten the account.</Banner>
        {proposal && showProposal(proposal)}
      </>
    );
  };
  const verb = access === "unlisted" ? "Connect" : "Change";
  return (
    <>
      {(access !== "unlisted" || (connection && connection !== "no_auth")) && (
        <ActionButton
          label="Disconnect"
          danger
          title={`Disconnect ${name}`}
          confirm="Disconnect"
          run={disconnect}
        >
          <p>The server forgets its account at once, and a commit that unlists it is proposed.</p>
        </ActionButton>
      )}
      <ActionButton
        label={verb}
        variant="primary"
        title={`${verb} ${name}`}
        confirm="Save and propose"
        run={connect}
      >
        <AccountFields {...provider} />
        <AudienceFields {...provider} />
      </ActionButton>
    </>
  );
}
