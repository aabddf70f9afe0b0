// The part of GitHub's GraphQL API that `gh` needs to read an issue and open a pull request, on a Unix socket.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const REPOSITORY = "http://github.localhost/acme/shop";

export async function mockGitHub(socket, issues) {
  const pullRequests = [];
  const repository = {
    id: "R1",
    name: "shop",
    owner: { login: "acme" },
    viewerPermission: "WRITE",
    defaultBranchRef: { name: "main" },
  };
  const operations = {
    IssueByNumber({ number }) {
      if (!issues[number])
        return {
          errors: [{ type: "NOT_FOUND", message: `Could not resolve to an issue with the number of ${number}.` }],
        };
      const labels = { nodes: issues[number].labels.map((name) => ({ name })) };
      return {
        data: {
          repository: { hasIssuesEnabled: true, issue: { __typename: "Issue", number, ...issues[number], labels } },
        },
      };
    },
    RepositoryInfo: () => ({ data: { repository } }),
    RepositoryNetwork: () => ({ data: { viewer: { login: "acme" }, repo_000: repository } }),
    PullRequestForBranch: () => ({
      data: { repository: { pullRequests: { nodes: [] }, defaultBranchRef: { name: "main" } } },
    }),
    PullRequestCreate: ({ input }) => ({
      data: { createPullRequest: { pullRequest: { id: "P1", url: `${REPOSITORY}/pull/${pullRequests.push(input)}` } } },
    }),
  };
  const server = createServer(async (request, response) => {
    const { query = "", variables } = request.method === "POST" ? await json(request) : {};
    const operation = operations[query.match(/(?:query|mutation) (\w+)/)?.[1]];
    const reply = operation?.(variables) ?? {
      errors: [{ message: `the mock has no answer to ${request.url} ${query}` }],
    };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
  await once(server.listen(socket), "listening");
  return { server, pullRequests };
}
