package dev.daybook.statemachine.job;

import dev.daybook.statemachine.format.JobId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every job in memory, in sorted pages that are copied on write. A {@link #cut} copies only the
 * list of pages, so it takes a moment even for a million jobs, and another thread can then read it
 * while this table goes on changing.
 */
public final class JobTable implements Jobs {
  private static final int PAGE_JOBS = 256;

  private final List<Page> pages;
  private int size;

  /** Pages made before the last cut belong to it too, and are copied before they are changed. */
  private long generation;

  /** Events come in runs on neighbouring jobs, so the last place changed is tried first. */
  private int recentPage;

  private int recentSlot;

  private static final class Page {
    final long generation;
    final long[] keys;
    final Job[] jobs;

    /** Each job's user, so that finding one user's jobs need not visit the others. */
    final int[] users;

    int size;

    Page(long generation) {
      this.generation = generation;
      this.keys = new long[PAGE_JOBS];
      this.jobs = new Job[PAGE_JOBS];
      this.users = new int[PAGE_JOBS];
    }

    Page slice(long newGeneration, int from, int to) {
      Page copy = new Page(newGeneration);
      copy.size = to - from;
      System.arraycopy(keys, from, copy.keys, 0, copy.size);
      System.arraycopy(jobs, from, copy.jobs, 0, copy.size);
      System.arraycopy(users, from, copy.users, 0, copy.size);
      return copy;
    }

    int slotOf(long key, int likely) {
      for (int slot = likely; slot < size && slot <= likely + 1; slot++) {
        if (keys[slot] == key) {
          return slot;
        }
      }
      return size > 0 && key > keys[size - 1] ? -size - 1 : Arrays.binarySearch(keys, 0, size, key);
    }

    void set(int slot, Job job) {
      jobs[slot] = job;
      users[slot] = (int) job.userid();
    }

    void move(int from, int to, int count) {
      System.arraycopy(keys, from, keys, to, count);
      System.arraycopy(jobs, from, jobs, to, count);
      System.arraycopy(users, from, users, to, count);
    }

    void addJobsOf(long userid, List<Job> found) {
      for (int slot = 0; slot < size; slot++) {
        if (users[slot] == (int) userid && jobs[slot].userid() == userid) {
          found.add(jobs[slot]);
        }
      }
    }
  }

  public JobTable() {
    this(new ArrayList<>(), 0);
  }

  private JobTable(List<Page> pages, int size) {
    this.pages = pages;
    this.size = size;
  }

  /** The jobs as they are now, for any thread to read. */
  public Jobs cut() {
    generation++;
    return new JobTable(List.copyOf(pages), size);
  }

  @Override
  public @Nullable Job find(JobId id) {
    if (pages.isEmpty()) {
      return null;
    }
    long key = keyOf(id);
    Page page = pages.get(pageOf(key));
    int slot = page.slotOf(key, recentSlot);
    return slot < 0 ? null : page.jobs[slot];
  }

  /** Adds a job, or replaces the one with its id. */
  public void put(Job job) {
    long key = keyOf(job.id());
    if (pages.isEmpty()) {
      pages.add(new Page(generation));
    }
    int index = pageOf(key);
    Page page = writable(index);
    int slot = page.slotOf(key, recentSlot);
    if (slot >= 0) {
      recentSlot = slot;
      page.set(slot, job);
      return;
    }
    slot = -slot - 1;
    if (page.size == PAGE_JOBS) {
      // Ids nearly always increase. Splitting where the new one goes leaves full pages behind.
      int kept = Math.max(slot, PAGE_JOBS / 2);
      Page upper = page.slice(generation, kept, PAGE_JOBS);
      pages.set(index, page.slice(generation, 0, kept));
      pages.add(index + 1, upper);
      page = slot < kept ? pages.get(index) : upper;
      slot = slot < kept ? slot : 0;
    }
    page.move(slot, slot + 1, page.size - slot);
    page.keys[slot] = key;
    page.set(slot, job);
    page.size++;
    size++;
    recentSlot = slot;
  }

  /** Removes a job that is in the table. */
  public void remove(JobId id) {
    long key = keyOf(id);
    int index = pageOf(key);
    Page page = writable(index);
    int slot = page.slotOf(key, recentSlot);
    page.size--;
    page.move(slot + 1, slot, page.size - slot);
    Arrays.fill(page.jobs, page.size, page.size + 1, null);
    size--;
    if (page.size == 0) {
      pages.remove(index);
      recentPage = 0;
    }
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public Iterator<Job> iterator() {
    return new Iterator<>() {
      private int page;
      private int slot;

      @Override
      public boolean hasNext() {
        return page < pages.size();
      }

      @Override
      public Job next() {
        Page current = pages.get(page);
        Job job = current.jobs[slot++];
        if (slot == current.size) {
          page++;
          slot = 0;
        }
        return job;
      }
    };
  }

  @Override
  public List<Job> of(long userid) {
    List<Job> found = new ArrayList<>();
    pages.forEach(page -> page.addJobsOf(userid, found));
    return found;
  }

  @Override
  public Stream<Job> descending() {
    return IntStream.rangeClosed(1, pages.size())
        .mapToObj(back -> pages.get(pages.size() - back))
        .flatMap(
            page ->
                IntStream.rangeClosed(1, page.size).mapToObj(back -> page.jobs[page.size - back]));
  }

  /** The last page that starts at or before the key, or else the first. */
  private int pageOf(long key) {
    Page recent = pages.get(recentPage);
    if (recent.size == 0 || (recent.keys[0] <= key && key <= recent.keys[recent.size - 1])) {
      return recentPage;
    }
    int high = pages.size() - 1;
    int low = pages.get(high).keys[0] <= key ? high : 0;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (pages.get(middle).keys[0] <= key) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  private Page writable(int index) {
    recentPage = index;
    Page page = pages.get(index);
    if (page.generation != generation) {
      page = page.slice(generation, 0, page.size);
      pages.set(index, page);
    }
    return page;
  }

  /** Ids are unsigned; keys sort the same way when compared as signed. */
  private static long keyOf(JobId id) {
    return id.value() ^ Long.MIN_VALUE;
  }
}
