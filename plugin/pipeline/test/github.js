// The part of GitHub's API that `gh` needs for an issue and a pull request, on a Unix socket.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const REPOSITORY = "http://github.localhost/acme/shop";

/** `headOf` gives the commit that the remote has on a branch. */
export async function mockGitHub(socket, issues, headOf) {
  /** `checks` are CI's conclusions, and `broken` names the operations that fail. */
  const state = { pulls: [], checks: [], broken: [] };
  const repository = {
    id: "R1",
    name: "shop",
    owner: { login: "acme" },
    viewerPermission: "WRITE",
    defaultBranchRef: { name: "main" },
  };
  const shown = (pull) => {
    const contexts = {
      nodes: state.checks.map((conclusion) => ({
        __typename: "CheckRun",
        name: "test",
        status: "COMPLETED",
        conclusion,
      })),
    };
    return {
      ...pull,
      comments: undefined,
      headRefOid: headOf(pull.headRefName),
      statusCheckRollup: { nodes: [{ commit: { statusCheckRollup: { contexts } } }] },
    };
  };
  const onBranch = (name) => {
    const nodes = state.pulls.filter((pull) => pull.headRefName === name && pull.state === "OPEN").map(shown);
    return { repository: { pullRequests: { nodes, totalCount: nodes.length } } };
  };
  const change = (id, fields) => Object.assign(state.pulls[id - 1], fields);
  const operations = {
    IssueByNumber({ number }) {
      if (!issues[number]) throw new Error(`Could not resolve to an issue with the number of ${number}.`);
      return {
        repository: {
          hasIssuesEnabled: true,
          issue: { __typename: "Issue", number, ...issues[number], labels: { nodes: [] } },
        },
      };
    },
    RepositoryInfo: () => ({ repository }),
    RepositoryNetwork: () => ({ viewer: { login: "acme" }, repo_000: repository }),
    PullRequestList: ({ headBranch }) => onBranch(headBranch),
    PullRequestForBranch: ({ headRefName }) => onBranch(headRefName),
    PullRequestByNumber: ({ pr_number }) => ({ repository: { pullRequest: shown(state.pulls[pr_number - 1]) } }),
    PullRequestProjectItems: () => ({ repository: { pullRequest: { projectItems: { nodes: [] } } } }),
    PullRequestStatusChecks: ({ id }) => ({ node: shown(state.pulls[id - 1]) }),
    PullRequestCreate({ input: { draft, ...input } }) {
      const number = state.pulls.length + 1;
      const pull = { id: String(number), url: `${REPOSITORY}/pull/${number}` };
      state.pulls.push({ ...input, ...pull, number, isDraft: draft, state: "OPEN", comments: [] });
      return { createPullRequest: { pullRequest: pull } };
    },
    PullRequestReadyForReview: ({ input }) => (change(input.pullRequestId, { isDraft: false }), {}),
    ConvertPullRequestToDraft: ({ input }) => (change(input.pullRequestId, { isDraft: true }), {}),
    CommentCreate: ({ input }) => (state.pulls[input.subjectId - 1].comments.push(input.body), {}),
  };
  const server = createServer(async (request, response) => {
    const edited = request.method === "PATCH" && request.url.match(/\/repos\/acme\/shop\/pulls\/(\d+)$/);
    if (edited) {
      change(edited[1], await json(request));
      return response.writeHead(200, { "content-type": "application/json" }).end("{}");
    }
    const { query = "", variables } = request.method === "POST" ? await json(request) : {};
    const name = query.match(/(?:query|mutation) (\w+)/)?.[1];
    let reply;
    try {
      if (!operations[name] || state.broken.includes(name))
        throw new Error(`the mock has no answer to ${request.url} ${query}`);
      reply = { data: operations[name](variables) };
    } catch ({ message }) {
      reply = { errors: [{ message }] };
    }
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
  await once(server.listen(socket), "listening");
  return { server, state };
}
