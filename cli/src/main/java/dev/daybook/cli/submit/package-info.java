/** Making jobs: from options to an RFC 25 jobspec, and from there to the backend. */
package dev.daybook.cli.submit;
