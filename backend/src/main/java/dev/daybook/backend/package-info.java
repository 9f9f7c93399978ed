/**
 * The daemon. {@code Daemon} opens the journal, starts the engine and serves the socket.
 *
 * <ul>
 *   <li>A request goes through {@code protocol} and {@code server} to a topic of {@code
 *       jobcontrol}, {@code jobquery}, {@code cluster} or {@code feed}, and from there to {@code
 *       engine}.
 *   <li>{@code Standalone} runs jobs with {@code local} and {@code process}.
 *   <li>{@code Attached} works in a Flux instance with {@code attach}, {@code inventory}, {@code
 *       kvs}, {@code exec} and {@code nodes}, which reach it by {@code broker} and {@code relay}.
 *   <li>{@code snapshot}, {@code plugin}, {@code metrics} and {@code http} serve both.
 * </ul>
 */
package dev.daybook.backend;
